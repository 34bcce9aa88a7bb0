"""A package, secret or endpoint that was stored as a claim about code keeps its finding, and gains its subject."""

from findings.importing.known_findings import KnownFinding
from findings.models import Discovery as StoredDiscovery
from verifier.masking.claimed_secrets import is_secret_scanner
from verifier.presence import Rescan
from verifier.report import Component, Discovery
from verifier.subjects import SUBJECTS

_COLUMNS = ("id", "title", "rule", "claim", "cve", "component", "component_type")


def adopt_known(known: dict[int, KnownFinding], rescan: Rescan) -> None:
    """Changes the identities in `known`. Nothing is stored until the run reports such a finding."""
    run = rescan.run
    kinds = {each.kind for each in rescan.reported} - {"code"}
    if not run.format.startswith("proofdesk") and is_secret_scanner(run.tool.name) and not rescan.reported:
        kinds.add("secret")  # A clean run must not call its secrets gone.
    as_code = {each.discovery_id: each for each in known.values() if each.identity.kind == "code"} if kinds else {}
    for pk, title, rule, claim, cve, name, kind in StoredDiscovery.objects.filter(id__in=as_code).values_list(
        *_COLUMNS
    ):
        component = Component(name, kind) if name else None
        stored, each = (
            Discovery(id="", title=title, rule=rule, claim=claim or title, cve=cve, component=component),
            as_code[pk],
        )
        adopted = (SUBJECTS[one].adopt(stored, each.identity, run.tool.name, rescan.hasher) for one in sorted(kinds))
        each.identity = next(filter(None, adopted), each.identity)
