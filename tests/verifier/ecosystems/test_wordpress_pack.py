"""Each fact of the pack, against the source of Debian's `wordpress`."""

import re
from pathlib import Path

import pytest

from verifier.ecosystems.wordpress import ECOSYSTEM

WORDPRESS = Path("/usr/share/wordpress")
PLUGGABLE = "wp-includes/pluggable.php"

# A phrase of the pack, a file, and patterns that its code holds in this order.
FACTS = [
    ("`Plugin Name:` header", "wp-includes/functions.php", ["function get_file_data", r"8 \* KB_IN_BYTES", "/mi'"]),
    ("in sorted order", "wp-includes/load.php", ["function wp_get_mu_plugins", "readdir", r"sort\( \$mu_plugins"]),
    (
        "must-use plugins, network plugins, active plugins",
        "wp-settings.php",
        ["get_mu_plugins", "active_network_plugins", "valid_plugins", "'plugins_loaded'", "/functions.php", "'init'"],
    ),
    ("adds slashes", "wp-settings.php", ["'plugins_loaded'", "wp_magic_quotes", "'init'", "'wp_loaded'"]),
    (
        "`init` fires before `auth_redirect()`",
        "wp-admin/admin.php",
        ["wp-load.php", r"auth_redirect\(", "wp-admin/menu.php", "'admin_init'", r"do_action\( \$page_hook"],
    ),
    ("the page's access check", "wp-admin/includes/menu.php", ["'admin_menu'", "user_can_access_admin_page"]),
    (
        "`wp_ajax_ACTION`",
        "wp-admin/admin-ajax.php",
        ["'admin_init'", r"if \( is_user_logged_in", r'do_action\( "wp_ajax_\{', "else", '"wp_ajax_nopriv_'],
    ),
    (
        "`admin_post_ACTION`",
        "wp-admin/admin-post.php",
        ["'admin_init'", "! is_user_logged_in", '"admin_post_nopriv_', "else", r'"admin_post_\{'],
    ),
    (
        "`0` and `''` allow",
        "wp-includes/rest-api/class-wp-rest-server.php",
        [r"! empty\( \$handler\['permission_callback", r"false === \$permission \|\| null === \$permission"],
    ),
    ("a cookie and no nonce", "wp-includes/rest-api.php", [r"null === \$nonce \) \{\s+wp_set_current_user\( 0"]),
    ("describes the request", "wp-includes/load.php", [r"function is_admin\(", "return WP_ADMIN"]),
    ("12 to 24 hours", PLUGGABLE, ["'nonce_life', DAY_IN_SECONDS", r"\$nonce_life / 2", r"\$i - 1"]),
    ("same for all signed-out", PLUGGABLE, ["function wp_create_nonce", "'nonce_user_logged_out'"]),
    ("third argument is false", PLUGGABLE, ["function check_ajax_referer", r"\$(die|stop) && false === \$result"]),
]

pytestmark = pytest.mark.skipif(not WORDPRESS.is_dir(), reason="needs Debian's wordpress")


def code_of(path):
    return re.sub(r"(?ms)^\s*/\*.*?\*/|^\s*//[^\n]*", "", (WORDPRESS / path).read_text())


@pytest.mark.parametrize(("phrase", "path", "patterns"), FACTS, ids=[fact[0] for fact in FACTS])
def test_a_fact_of_the_pack_stands_in_wordpress(phrase, path, patterns):
    assert phrase in " ".join(ECOSYSTEM.pack.text.split())
    rest = code_of(path)
    for pattern in patterns:
        found = re.search(pattern, rest)
        assert found, pattern
        rest = rest[found.end() :]


@pytest.mark.parametrize("path", ["wp-admin/admin-ajax.php", "wp-admin/admin-post.php"])
def test_the_dispatchers_check_no_nonce_and_no_capability(path):
    assert re.findall(r"\b(?:current_user_can|check_\w+_referer|wp_verify_nonce|auth_redirect)\(", code_of(path)) == []
