import pytest

from tests.support.review_trees import source_of
from verifier.ecosystems.wordpress import ECOSYSTEM
from verifier.review import Options, Root, plan

MAIN = (
    "<?php // Plugin Name: P\ndefine( 'P_DIR', plugin_dir_path( __FILE__ ) );\ndefine( 'A', B . B ); define( 'B', A );"
)


def callers(folder, code, root="inc/log.php"):
    source = source_of(folder, {"p.php": MAIN, root: "<?php", "log.php": "<?php", "admin/x.php": f"<?php\n{code}"})
    result = plan(source, Options(roots=(Root(root),), callers=True))
    return [file.path for file in result.files if file.role == "caller"], [gap.detail for gap in result.gaps]


@pytest.mark.parametrize(
    "code",
    [
        "require __DIR__ . '/../inc/log.php';",
        'include_once( dirname( dirname( __FILE__ ) ) . "/inc/log.php" );',
        "REQUIRE_ONCE dirname( __DIR__, 1 ) . DIRECTORY_SEPARATOR . 'inc/log.php';",
        "function f() { @include P_DIR . /* here */ 'inc/log.php'; }",
        "const INC = __DIR__ . '/../inc'; require \\INC . '/log.php';",
        "?><p><?php include '../inc/log.php' ?></p>",
    ],
)
def test_a_file_that_really_includes_the_root_is_a_caller(tmp_path, code):
    assert callers(tmp_path, code) == (["admin/x.php"], [])


@pytest.mark.parametrize(
    "code",
    [
        "// require P_DIR . 'inc/log.php';",
        "/* require P_DIR . 'inc/log.php'; */",
        "echo \"require P_DIR . 'inc/log.php';\";",
        "echo <<<T\nrequire P_DIR . 'inc/log.php';\nT;",
        "?> require P_DIR . 'inc/log.php';",
        "require P_DIR . 'log.php';",
        "require ABSPATH . 'inc/log.php';",
    ],
)
def test_a_comment_a_string_or_a_namesake_makes_no_caller(tmp_path, code):
    assert callers(tmp_path, code) == ([], [])


@pytest.mark.parametrize("path", ["$file", 'P_DIR . "inc/$name.php"', "UNKNOWN . '/log.php'", "A", "'inc/log.php'"])
def test_an_include_that_cannot_be_resolved_is_a_gap(tmp_path, path):
    assert callers(tmp_path, f"include {path};") == ([], ["an include cannot be resolved, on line 2"])


def test_no_callers_for_another_language_is_a_gap_and_not_an_answer(tmp_path):
    assert callers(tmp_path, "", root="a.js") == ([], ["callers are found only for PHP"])


def test_hooks_ajax_actions_rest_routes_shortcodes_and_pages_are_entry_points(tmp_path):
    code = """<?php
    add_action( 'init', __NAMESPACE__ . '\\\\boot' );
    // add_action( 'comment', 'x' ); and "add_action( 'string', 'x' )"
    \\add_filter( 'the_content', function () {} );
    class Api { function go() { add_action( "wp_ajax_{$this->name}", [ $this, 'get' ] ); } function get() {} }
    register_rest_route( 'p/v1', '/a', [ [ 'callback' => [ Other::class, 'get' ] ], [ 'callback' => 'Other::put' ] ] );
    add_shortcode( 'box', 'unknown' );
    add_options_page( 'T', 'M', 'manage_options', 'slug', array( $page, 'get' ) );
    """
    files = {"a.php": code, "b.php": "<?php function boot() {} class Other { function get() {} function put() {} }"}
    found = ECOSYSTEM.entry_points(source_of(tmp_path, files), files)
    assert [(each.kind, each.name, each.line, each.callback, each.handler) for each in found] == [
        ("hook", "init", 2, "boot", "b.php"),
        ("hook", "the_content", 4, "", ""),
        ("ajax", '"wp_ajax_{$this->name}"', 5, "Api::get", "a.php"),
        ("rest", "p/v1/a", 6, "Other::get", "b.php"),
        ("rest", "p/v1/a", 6, "Other::put", "b.php"),
        ("shortcode", "box", 7, "unknown", ""),
        ("admin_page", "slug", 8, "?::get", ""),
    ]
