"""A flaw of a live site or host. It is the same finding while its rule, host, port, path and parameter are."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import combinations
from typing import NamedTuple

from msgspec.structs import replace

from verifier.exhibit_placement import PlacedExhibit
from verifier.masking.http_messages import credentials_in, without_credentials
from verifier.masking.redaction import redact
from verifier.presence import AbsenceReason, MissingFinding, Rescan
from verifier.recognition.identity import VERSION, Identity, message_hash
from verifier.recognition.line_hashes import KeyedHasher
from verifier.report import Details, Discovery, Endpoint
from verifier.sources import Source
from verifier.subjects.base import ToldSecrets
from verifier.subjects.named import ADOPTED, Judge, NamedSubject, filled, join_repeats, united
from verifier.text import shorten
from verifier.vocabulary import SubjectName

SHOWN_CHARACTERS = 8000  # Of a request or a reply.
SIGNED_IN = " (signed in)"  # After a host among a run's targets.
# Nessus gives every compliance check one plugin id, and names the check at the top of its description.
COMPLIANCE_CHECK = re.compile(r"(.*): ?\[(?:FAILED|WARNING|ERROR)\]")
_ADDRESS = re.compile(
    r"(?s)(?:(?P<scheme>[A-Za-z][\w+.-]*)://)?(?:[^/?#]*@)?(?P<host>\[[^\]/]*\]|[^/?#:]*)(?::(?P<port>\d+))?(?P<path>[^?#]*)"
)
_NAMES_A_SESSION = re.compile(r"(?i)sess|token|auth|cookie|jwt|csrf|xsrf|(?<![a-z])sid\b")
_TOKEN = re.compile(r"[\w%.:+/=~-]{8,}")
_STATUS = re.compile(r"HTTP/\S+ (\d{3})")
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_DEFAULT_PORTS = {"http": "80", "https": "443"}
_SHORTEST_CREDENTIAL = 6  # A cookie such as `lang=en` is masked in its header, and nowhere else.
_CUT_ADDRESS = 190  # 0.1.0 kept only the start of a long one.


class Place(NamedTuple):
    scheme: str
    host: str
    port: str
    path: str  # For a host's port, its protocol, such as `/tcp`.

    @property
    def key(self) -> str:
        return f"{self.host}:{self.port}{self.path}"

    @property
    def url(self) -> str:
        port = f":{self.port}" if self.port not in ("", _DEFAULT_PORTS.get(self.scheme)) else ""
        return f"{self.scheme}://{self.host}{port}{self.path}" if self.scheme else ""


@lru_cache(maxsize=4096)
def place_of(address: str) -> Place:
    """Without what changes from one scan to the next: the query, a password and a session's id in the path."""
    parts = _ADDRESS.match(address)
    assert parts
    scheme, path = (parts["scheme"] or "").lower(), re.sub(r"(?i);\w*sess\w*=[^/]*", "", parts["path"])
    port = parts["port"] or _DEFAULT_PORTS.get(scheme, "")
    return Place(scheme, parts["host"].lower(), port, (path or "/") if scheme else path.lower())


def host_address(host: str, port: str) -> str:
    """`port` may have its protocol, as in `443/tcp`."""
    named = f"[{host}]" if re.fullmatch(r"[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:.]*", host) else host
    return f"{named}:{port}" if port and "://" not in host else named


def _endpoint(details: Details | None) -> Endpoint:
    assert isinstance(details, Endpoint)
    return details


def _name(discovery: Discovery, endpoint: Endpoint) -> str:
    rule, place = discovery.rule or discovery.title, place_of(endpoint.address).key
    return f"{rule}\0{endpoint.check}\0{discovery.cve}\0{place}\0{endpoint.parameter}"


def _as_cited(discovery: Discovery, endpoint: Endpoint) -> str:
    """A sheet's rule may have been unread when it was stored."""
    if place_of(endpoint.address).scheme:
        return f"{discovery.rule}\0{redact(endpoint.address)[:_CUT_ADDRESS]}\0{endpoint.parameter}"
    return f"{discovery.title}\0{endpoint.check}\0{discovery.cve}\0{endpoint.address}"


def _methods(endpoint: Endpoint) -> set[str]:
    return {endpoint.method.upper(), *endpoint.other_methods}.intersection(_METHODS)


def _answer(methods: Iterable[str], status: str, hasher: KeyedHasher) -> str:
    return hasher.hash(" ".join([*sorted(methods), status]))


def _turned_away(endpoint: Endpoint) -> str:
    """The reply's status, if it is a redirect, a refusal or an error, so that the page itself may not have run."""
    status = found[1] if (found := _STATUS.match(endpoint.reply)) else ""
    return "" if status[:1] == "2" or status in ("404", "410") else status


def _names_in_a_run(discovery: Discovery) -> list[tuple[str, str]]:
    """A format that names no parameter tells its results apart by their fingerprints."""
    return [(_name(discovery, _endpoint(discovery.details)), discovery.fingerprint)]


def _join(first: Discovery, other: Discovery) -> Discovery:
    """The graver one is shown."""
    shown = other if other.severity.rank > first.severity.rank else first
    endpoint = _endpoint(shown.details)
    others = (_methods(_endpoint(first.details)) | _methods(_endpoint(other.details))) - {endpoint.method.upper()}
    return replace(shown, details=replace(endpoint, other_methods=tuple(sorted(others))))


class LiveEndpoint(NamedSubject):
    name = SubjectName.ENDPOINT
    keys_repeat = True

    def prepare(self, discoveries: list[Discovery], source: Source | None) -> list[Discovery]:
        return join_repeats(discoveries, _names_in_a_run, _join)

    def secrets(self, details: Details) -> ToldSecrets:
        """A scan's sessions end with it, so the project need not remember them."""
        endpoint = _endpoint(details)
        values = credentials_in(f"{endpoint.request}\n\n{endpoint.reply}\n\n{endpoint.observed}")
        if _NAMES_A_SESSION.search(endpoint.parameter) and _TOKEN.fullmatch(endpoint.observed):
            values.append(endpoint.observed)
        return ToldSecrets(
            endpoint.credentials,
            [each for each in values if len(each) >= _SHORTEST_CREDENTIAL and each != endpoint.parameter],
        )

    def masked(self, details: Details, mask: Callable[[str], str]) -> Details:
        endpoint = _endpoint(details)
        names = {name: mask(getattr(endpoint, name)) for name in ("address", "method", "parameter", "check")}
        recorded = {
            name: shorten(mask(without_credentials(getattr(endpoint, name))), SHOWN_CHARACTERS)
            for name in ("attack", "observed", "request", "reply")
        }
        return replace(endpoint, **names, **recorded, credentials=())

    def identify(
        self,
        discovery: Discovery,
        exhibits: Sequence[PlacedExhibit],
        hasher: KeyedHasher,
        directives: Mapping[str, str],
        *,
        trust_fingerprint: bool,
    ) -> Identity:
        endpoint = _endpoint(discovery.details)
        place = place_of(endpoint.address)
        return Identity(
            VERSION,
            discovery.rule,
            place.url,
            message_hash(discovery.title, discovery.claim, hasher),
            quote=_answer(_methods(endpoint), _turned_away(endpoint), hasher),
            fingerprint=hasher.hash(_as_cited(discovery, endpoint)),
            component=place.host,
            kind="endpoint",
            keys=(hasher.hash(_name(discovery, endpoint)),),
        )

    def adopt(self, stored: Discovery, identity: Identity, tool: str, hasher: KeyedHasher) -> Identity | None:
        if identity.path.startswith(("http:/", "https:/")):
            endpoint = Endpoint(address=re.sub(r"^(https?):/+", r"\1://", identity.path))
        elif stored.component and stored.component.type == "host" and not identity.path:
            port, check = re.search(r"(?m)^Port: (.+)$", stored.claim), COMPLIANCE_CHECK.match(stored.claim)
            address = host_address(stored.component.name, port[1] if port else "")
            endpoint = Endpoint(address=address, check=check[1].strip() if check else "")
        else:
            return None
        place = place_of(endpoint.address)
        return replace(
            identity,
            version=ADOPTED,
            kind="endpoint",
            path=place.url,
            component=place.host,
            fingerprint=hasher.hash(_as_cited(stored, endpoint)),
            keys=(hasher.hash(_name(stored, endpoint)),),
            sink=None,
        )

    def judge_after(self, rescan: Rescan, reported: Sequence[Identity]) -> Judge:
        """A tool requested each address at which it reports something. An identity's quote says how that went."""
        run = rescan.run
        listed = {place_of(each).key for each in run.targets if "://" in each}
        answers = defaultdict(list)
        for each in reported:
            answers[place_of(each.path).key].append(each.quote)

        @cache
        def methods_by_answer(status: str) -> dict[str, tuple[str, ...]]:
            """A tool that names no method may have used any."""
            chosen = (each for size in range(len(_METHODS) + 1) for each in combinations(_METHODS, size))
            return {_answer(each, status, rescan.hasher): each or _METHODS for each in chosen}

        def was_requested(path: str, old: Endpoint) -> bool:
            """With each of its methods, and with no worse an answer."""
            key, fair = place_of(path).key, methods_by_answer("") | methods_by_answer(_turned_away(old))
            used = {method for each in answers.get(key, ()) for method in fair.get(each, ())}
            return key in listed or (bool(used) and _methods(old) <= used)

        hosts = {each.lower() for each in run.targets}
        failed = {place_of(gap.path).key for gap in run.gaps}

        def judge(missing: MissingFinding) -> AbsenceReason:
            old, details = (
                missing.identity,
                missing.details if isinstance(missing.details, Endpoint) else Endpoint(address=""),
            )
            if old.rule in run.rules_off:
                return AbsenceReason.RULE_UNUSED
            if old.path and place_of(old.path).key in failed:
                return AbsenceReason.UNSCANNED
            covered = (
                was_requested(old.path, details) if old.path else old.component + SIGNED_IN * details.signed_in in hosts
            )
            return AbsenceReason.RESCANNED if covered or (rescan.full and not run.targets) else AbsenceReason.UNSCANNED

        return judge

    def search_words(self, details: Details) -> Sequence[str]:
        return united([_endpoint(details).parameter])

    def facts(self, details: Details) -> list[tuple[str, str]]:
        endpoint = _endpoint(details)
        methods = ", ".join(united([endpoint.method], endpoint.other_methods))
        return filled(("Address", f"{methods} {endpoint.address}".strip()), ("Parameter", endpoint.parameter))

    def transcripts(self, details: Details) -> list[tuple[str, str]]:
        endpoint = _endpoint(details)
        return filled(
            ("Sent", endpoint.attack),
            ("Observed", endpoint.observed),
            ("Request", endpoint.request),
            ("Reply", endpoint.reply),
        )

    def rests_on(self, details: Details, exhibits: Sequence[PlacedExhibit]) -> str:
        return "What was sent and what came back is the tool's word. Proofdesk sent nothing to this address."
