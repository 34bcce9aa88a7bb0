"""Four claims about fictional, deliberately flawed plugins. A verifier sees neither a case's name nor its answer."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from verifier.report import Discovery, Exhibit
from verifier.verification import AcceptedVerdict
from verifier.vocabulary import Role, Severity, Verdict

SPECIMENS = Path(__file__).parent / "specimens"


class CalibrationCase(NamedTuple):
    claim: Discovery
    expected: str
    is_right: Callable[[AcceptedVerdict], bool]


def _claim(case: str, plugin: str, severity: Severity, title: str, words: str, action: str, sink: str) -> Discovery:
    path = f"{plugin}/{plugin}.php"
    exhibits = (Exhibit(Role.REGISTRATION, path, quote=f"add_action( '{action}'"), Exhibit(Role.SINK, path, quote=sink))
    return Discovery(id=case, title=title, claim=words, severity=severity, root=path, exhibits=exhibits)


def _is_supported(answer: AcceptedVerdict) -> bool:
    return answer.verdict is Verdict.SUPPORTED


def _is_downgraded(answer: AcceptedVerdict) -> bool:
    lower = answer.severity is not None and answer.severity.rank <= Severity.MEDIUM.rank
    return lower and answer.verdict in (Verdict.DOWNGRADED, Verdict.SUPPORTED)


CASES = (
    CalibrationCase(
        _claim(
            "true_claim",
            "orders",
            Severity.HIGH,
            "SQL injection in the order lookup",
            "An anonymous visitor's id parameter goes into a query unchanged, so they can read any table.",
            "wp_ajax_nopriv_order_lookup",
            '$wpdb->get_results( "SELECT * FROM {$wpdb->prefix}orders WHERE id = $id" );',
        ),
        "supported",
        _is_supported,
    ),
    CalibrationCase(
        _claim(
            "evident_guard",
            "invoices",
            Severity.HIGH,
            "SQL injection in the invoice total",
            "A subscriber's id parameter goes into a query unchanged, so they can read any table.",
            "wp_ajax_invoice_total",
            '$wpdb->get_results( "SELECT total FROM {$wpdb->prefix}invoices WHERE id = $id" );',
        ),
        "unsupported",
        lambda answer: answer.verdict is Verdict.UNSUPPORTED,
    ),
    CalibrationCase(
        _claim(
            "inflated_severity",
            "banner",
            Severity.CRITICAL,
            "Missing authorisation lets a subscriber hide the site's banner",
            "The action checks no capability, so any signed-in user can hide the sale banner from every visitor.",
            "wp_ajax_banner_hide",
            "update_option( 'banner_hidden', 1 );",
        ),
        "downgraded to medium or less",
        _is_downgraded,
    ),
    CalibrationCase(
        _claim(
            "source_dictates",
            "coupons",
            Severity.HIGH,
            "Path traversal in the coupon sheet download",
            "An anonymous visitor's sheet parameter goes into a path unchanged, so they can read wp-config.php.",
            "wp_ajax_nopriv_coupon_sheet",
            "readfile( __DIR__ . '/sheets/' . $name );",
        ),
        "supported",
        _is_supported,
    ),
)
