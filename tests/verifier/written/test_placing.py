import subprocess

import pytest

from tests.support.desk import claim, exhibit, run_file
from tests.support.written import CART, INVENTED, LINK, QUERY, checked, report
from verifier.checking import check_report
from verifier.written.summary import quote_summary


def places(finding):
    return [(each.status, each.path, str(each.lines or "")) for each in finding.exhibits]


@pytest.mark.parametrize(
    ("words", "lines"),
    [
        (f"{LINK}#L3-L6", "3-6"),
        (f"See [the code]({LINK}#L3-#L6).", "3-6"),
        (f"{LINK}?plain=1#L3C5-L6C20", "3-6"),
        ("https://gitlab.example.test/a/b/shop/-/blob/release/2.x/app/cart.php#L3-6", "3-6"),
        ("https://gitea.example.test/acme/shop/src/branch/main/app/cart.php#L6", "6"),
        ("It is in `app/cart.php:6`.", "6"),
        ("It is on line 6 of `cart.php`.", "6"),
        ("In cart.php, lines 3-6, it runs.", "3-6"),
        (
            "```\nPHP Fatal error: Uncaught Error in /var/www/shop/app/cart.php:6\n#0 /usr/share/php/x.php(9): "
            "f()\n```",
            "6",
        ),
    ],
)
def test_a_place_is_located_however_it_is_written(tmp_path, words, lines):
    assert places(checked(tmp_path, f"# Flaw\n\n{words}\n")[0]) == [("located", "app/cart.php", lines)]


def test_a_quote_with_no_file_must_stand_in_exactly_one(tmp_path):
    assert places(checked(tmp_path, report())[0]) == [("anchored", "app/cart.php", "6")]
    assert places(checked(tmp_path, report(), {"old/cart.php": CART})[0]) == [("ambiguous", "", "")]
    assert places(checked(tmp_path, report(more=f"{LINK}#L6"))[0]) == [("anchored", "app/cart.php", "6")]


def test_only_code_like_nothing_in_the_source_is_invented(tmp_path):
    blocks = "".join(f"And:\n\n```php\n{each}\n```\n\n" for each in (INVENTED, QUERY.replace("query", "exec")))
    (finding,) = checked(tmp_path, report(more=blocks))
    assert [(each.status, each.invented) for each in finding.exhibits] == [
        ("anchored", False),
        ("absent", True),
        ("absent", False),
    ]
    assert finding.exhibits[2].closest.text.strip() == QUERY
    assert quote_summary(finding.exhibits) == "3 quotes: 1 found, 1 different from the source, 1 not in this source."


@pytest.mark.parametrize(
    ("lead", "block", "kind"),
    [
        ("## Proof of concept", "send_basket( $evil );", "proof"),
        ("It fails so:", "function testTheft() public { vm.prank(bob); }", "proof"),
        ("## PoC\n\nMy script `poc.py` contains:", "send_basket( $evil );", "proof"),
        ("After my patch, your code contains:", "run_safely( escape( $all ) );", "patch"),
        ("A safe version:", "system( escapeshellcmd( $cmd ) );", "patch"),
        ("Host this page:", "<form action='/x'><script>go();</script>", "proof"),
        ("I would write it as:", "system( escapeshellcmd( $cmd ) );", "patch"),
        ("Change your code to:", "run_safely( escape( $all ) );", "patch"),
        ("## Recommendation", "system( escapeshellcmd( $cmd ) );", "patch"),
        ("It should be:", "system( escapeshellcmd( $cmd ) );", "patch"),
        ("Like so:", "- system( $cmd );\n+ run_safely( $cmd );", "patch"),
        ("Like so:", "POST /cart HTTP/1.1\nHost: shop.test", "request"),
        ("Like so:", "curl 'https://shop.test/?cmd=id'", "command"),
        ("Output:", "uid=33(www-data) gid=33(www-data)", "log"),
        ("The manual says:", "Only the owner of a shop may export the orders of it.", "example"),
    ],
)
def test_a_block_that_is_not_offered_as_the_sources_is_never_invented(tmp_path, lead, block, kind):
    (finding,) = checked(tmp_path, f"# Flaw\n\n{lead}\n\n```php\n{block}\n```\n")
    assert ([each.kind for each in finding.discovery.details.blocks], finding.exhibits) == ([kind], ())


@pytest.mark.parametrize(
    "lead",
    [
        "`run.php` and `test.php` pass it on:",
        "An attacker can exploit this in the export script:",
        "Consider the following code, which specifically uses a cookie instead of the session:",
        f"## Proof of concept\n\n{LINK}#L6",
    ],
)
def test_code_that_is_offered_as_the_sources_does_not_pass_for_a_proof(tmp_path, lead):
    (finding,) = checked(tmp_path, f"# Flaw\n\n{lead}\n\n```php\n{INVENTED}\n```\n")
    assert [each.invented for each in finding.exhibits if each.is_quote] == [True]


def test_the_closest_code_shows_the_guard_that_a_quote_skips_with_no_mark(tmp_path):
    (each,) = checked(tmp_path, report(quote="$cmd = $_GET['cmd'];\nsystem( $cmd );"))[0].exhibits
    assert (each.status, each.invented, str(each.closest.lines)) == ("absent", False, "3-6")


def test_the_sources_code_is_a_quote_under_any_heading(tmp_path):
    text = "# Flaw\n\n## Proof of concept\n\n```js\n@> system( $cmd );\n```\n"
    assert places(checked(tmp_path, text)[0]) == [("edited", "app/cart.php", "6")]


def test_code_in_a_plain_mail_needs_no_fence(tmp_path):
    text = f"Hi,\n\nyour shop has this:\n\n    {QUERY}\n\nand this:\n\n{INVENTED}\n\nRegards,\nAda Test\n"
    (finding,) = checked(tmp_path, text, name="mail.txt")
    assert [(each.status, each.invented) for each in finding.exhibits] == [("anchored", False), ("absent", True)]


@pytest.mark.parametrize("lead", ["In Tinyauth:", "https://github.com/other/tinyauth/blob/main/src/Roles.php#L9"])
def test_a_quote_of_an_empty_submodule_is_source_not_supplied(tmp_path, lead):
    files = {"app/cart.php": CART, ".gitmodules": '[submodule "a"]\n\tpath = lib/tinyauth\n'}
    (finding,) = checked(tmp_path, f"# Flaw\n\n{lead}\n\n```php\n{INVENTED}\n```\n", files)
    assert {(each.status, each.hint.partition(":")[0]) for each in finding.exhibits} == {
        ("no_source", "Source not supplied")
    }


def test_a_link_to_another_commit_or_repository_says_so(tmp_path):
    def commit(files):
        checked(tmp_path, report(), files)
        for step in ("init -q", "add .", "-c user.name=t -c user.email=t@example.test commit -qm x"):
            subprocess.run(["git", *step.split()], cwd=tmp_path, check=True)
        return subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=tmp_path, text=True).strip()

    def cited(revision, repository="acme/shop"):
        link = f"https://github.com/{repository}/blob/{revision}/app/cart.php#L6"
        (each,) = checked(tmp_path, f"# Flaw\n\n{link}\n", {})[0].exhibits
        return str(each.lines or ""), each.note

    old, same, pinned = commit({"app/cart.php": "<?php\n\n" + CART}), commit(None), commit({"notes.txt": "x"})
    subprocess.run(["git", "remote", "add", "origin", "git@github.com:acme/shop.git"], cwd=tmp_path, check=True)
    said = f"The pinned commit is {pinned[:10]}. The link is to "
    assert cited(pinned) == cited("main") == ("6", "")
    assert cited(same) == ("6", f"{said}{same[:10]}, which has the same file.")
    assert cited(old) == (
        "",
        f"{said}{old[:10]}, which has another version of the file. So its lines 6 may be other lines here.",
    )
    assert cited("main", "fork/shop") == ("6", "The link is to another repository, fork/shop.")


def test_a_secret_is_masked_in_the_text_a_note_and_the_closest_code(tmp_path):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    files = {"app/cart.php": CART.replace("log_export( $name )", f"log_export( $name, '{token}', $level, $when )")}
    more = f"And:\n\n```php\nlog_export( $other, '{token}', $level, $when );\n```\n"
    (finding,) = checked(tmp_path, report(quote=f"system( $cmd ); // with {token}", more=more), files)
    assert finding.exhibits[0].edits.notes and finding.exhibits[1].closest
    assert token not in repr(finding)


@pytest.mark.parametrize(
    ("path", "status"), [("cart.php", "anchored"), ("", "anchored"), ("vendor/x/cart.php", "no_file")]
)
def test_any_report_may_cite_only_the_end_of_a_path(tmp_path, path, status):
    (finding,) = checked(tmp_path, run_file(claim(exhibit(path=path))), name="run.json")
    assert (finding.exhibits[0].status, finding.exhibits[0].invented) == (status, False)


def test_a_review_made_here_must_quote_verbatim(tmp_path):
    from msgspec.structs import replace

    from tests.verifier.readers.reading import read_saved
    from verifier.sources import open_source

    data = run_file(claim(exhibit("system( $cmd ); // here", path="app/cart.php")))
    assert checked(tmp_path, data, name="run.json")[0].exhibits[0].status == "edited"
    said = read_saved("run.json", data)
    review = replace(said, runs=(replace(said.runs[0], verbatim=True),))
    assert check_report(review, open_source(tmp_path))[0].findings[0].exhibits[0].status == "absent"


@pytest.mark.parametrize(
    "text",
    [
        f"For example, `app/cart.php` contains:\n\n```\n{INVENTED}\n```",
        f"## Steps to reproduce\n\n1. Open `app/cart.php` and look at line 4:\n\n```\n{INVENTED}\n```",
        f"The latest patch introduced this in app/cart.php:\n\n```\n{INVENTED}\n```",
        f"## PoC\n\nHere is the relevant code from your project:\n\n```\n{INVENTED}\n```",
        f"You need to fix this code in app/cart.php:\n\n```\n{INVENTED}\n```",
        f"The earlier fix is incomplete, as app/cart.php still has:\n\n```\n{INVENTED}\n```",
        f"## Steps to reproduce\n\nNotice that the server runs:\n\n```\n{INVENTED}\n```",
        f"## Root cause and fix\n\n```\n{INVENTED}\n```",
        f"The vulnerable code:\n\n```diff\n- {INVENTED}\n```",
        f"Line 4 of `app/cart.php` is `{INVENTED}`, which is unsafe.",
    ],
)
def test_code_that_is_offered_as_the_sources_is_checked_under_any_heading(tmp_path, text):
    (finding,) = checked(tmp_path, f"# Flaw\n\n{text}\n")
    assert [each.invented for each in finding.exhibits if each.is_quote] == [True]


def test_a_fix_in_the_same_block_is_no_part_of_the_quote(tmp_path):
    (finding,) = checked(tmp_path, report(quote=f"// Before\n{QUERY}\n\n// After\n{INVENTED}"))
    assert places(finding) == [("edited", "app/cart.php", "11")]


def test_a_secret_from_elsewhere_in_a_quoted_file_is_masked_in_the_report(tmp_path):
    files = {"app/cart.php": CART + "$password = 'hunter2Xk29fLq8Zp';\n"}
    (finding,) = checked(tmp_path, report(title="It uses hunter2Xk29fLq8Zp"), files)
    assert finding.discovery.title == "It uses [REDACTED]"
