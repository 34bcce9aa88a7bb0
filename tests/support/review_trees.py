"""Small source trees for the review's tests. The plugins are fictional."""

from verifier.sources import open_source

MAIN, LOG, AUTH = "shop/start.php", "shop/inc/log.php", "shop/inc/auth.php"
SINK = "readfile( $_GET['log'] );"
SHOP = {
    MAIN: "<?php\n/* Plugin Name: Shop\nVersion: 2.1 */\n"
    "require __DIR__ . '/inc/log.php';\nadd_action( 'init', 'show' );\n",
    LOG: f"<?php\n$password = 'hunter2-Zx9';\nfunction show() {{\n\t{SINK}\n}}\n",
    AUTH: "<?php\nfunction allowed() { return current_user_can( 'manage_options' ); }\n",
    "blog/blog.php": "<?php\n// Plugin Name: Blog\n",
}


def write_tree(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def source_of(folder, files):
    return open_source(write_tree(folder, files))
