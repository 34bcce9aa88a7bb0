"""Written reports about a small shop's code. The people are made up for these tests."""

from findings.importing.import_report import import_report
from findings.importing.options import ImportOptions
from tests.support.desk import php
from tests.verifier.readers.reading import read_saved, zipped
from verifier.checking import check_report
from verifier.sources import open_source

CART = """<?php
function run_export( $name ) {
    $cmd = $_GET['cmd'];
    if ( ! allowed( $cmd ) ) { return; }
    log_export( $name );
    system( $cmd );
}

function apply_coupon( $cart ) {
    $code = $_POST['coupon'];
    $rows = $db->query( "SELECT * FROM coupons WHERE code = '$code'" );
    return discount( $cart, $rows );
}
"""
LINK = "https://github.com/acme/shop/blob/main/app/cart.php"
SHELL = "The export passes the cmd parameter to the shell, so a visitor can execute commands on the server."
SQL = "The coupon code is put into the SQL query unescaped, so a shopper can dump the database."
QUERY = """$rows = $db->query( "SELECT * FROM coupons WHERE code = '$code'" );"""
INVENTED = "$payload = unserialize( base64_decode( $_COOKIE['basket'] ) );"


def report(title="Command injection in the export", words=SHELL, quote="system( $cmd );", by="Ada Test", more=""):
    return f"# {title}\n\nReporter: {by}\nSeverity: High\n\n{words}\n\n```php\n{quote}\n```\n\n{more}"


def coupon_report(by="Cy Test", title="SQL injection through the coupon code"):
    return report(title, SQL, QUERY, by)


def checked(folder, text, files=None, name="report.md"):
    """The report's findings, against a source of these files."""
    for path, content in ({"app/cart.php": CART} if files is None else files).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(content)
    data = text if isinstance(text, bytes) else text.encode()
    with open_source(folder) as source:
        return check_report(read_saved(name, data), source)[0].findings


def send(desk, *texts, source=True, **options):
    """Imports a batch, and returns the findings that are new."""
    if not (desk.folder / "app/cart.php").exists() and not desk.project.runs.exists():
        desk.write({"app/cart.php": CART, "app/run.php": php({})})
    before = list(desk.project.findings.values_list("id", flat=True))
    batch = read_saved("batch.zip", zipped({f"{number:03}.md": text for number, text in enumerate(texts, 1)}))
    import_report(desk.project, batch, open_source(desk.folder) if source else None, ImportOptions(**options))
    return list(desk.project.findings.exclude(pk__in=before).order_by("id"))
