"""SARIF has only lines of code. Packages, secrets and endpoints are told by what their scanners write into it."""

import re

from msgspec.structs import replace

from verifier.json_value import Json
from verifier.masking.claimed_secrets import is_secret_scanner, secrets_quoted
from verifier.masking.secret_lines import SCANNERS_MASK, is_masked
from verifier.packages.messages import STARTS, package_in
from verifier.packages.names import ecosystem_of_manifest, image_name, is_image_file, make_purl
from verifier.readers import loose
from verifier.readers.sarif.rules import RuleDetails
from verifier.report import Component, Discovery, Endpoint, Exhibit, Package, Secret
from verifier.subjects.endpoint import SHOWN_CHARACTERS, place_of
from verifier.subjects.secret import TRIVY_MESSAGE
from verifier.text import unify_newlines
from verifier.vocabulary import Role

_STARTS = (*STARTS, "Artifact: ")
_WEB = ("http://", "https://")


class SubjectReader:
    def __init__(self, tool: str, properties: Json) -> None:
        self._finds_secrets, self._is_ours = is_secret_scanner(tool), tool == "Proofdesk"
        name, tags = (loose.texts(loose.mapping(properties).get(key)) for key in ("imageName", "repoTags"))
        self._image = next((each for each in (*name, *tags) if not is_image_file(each)), "".join(name[:1]))
        self.targets = (image_name(self._image),) if self._image else ()

    def of(self, claim: Discovery, result: dict[str, Json], rule: RuleDetails) -> Discovery:
        """The claim with its details, if it is about something other than code."""
        if claim.exhibits and claim.exhibits[0].path.startswith(_WEB):
            return _endpoint(claim, result)
        if self._finds_secrets and claim.exhibits:
            return _secret(claim, result)
        if not claim.claim.startswith(_STARTS) or self._is_ours:
            return claim
        if said := package_in(claim.claim):
            return self._package(claim, said, result, rule)
        if claim.exhibits and (masked := TRIVY_MESSAGE.match(claim.claim)):
            sink, within = claim.exhibits[0], image_name(self._image)
            secret = Secret(
                path=sink.path, line=sink.lines and sink.lines.start, within=within, masked_line=masked["match"]
            )
            exhibits = () if within else (Exhibit(Role.SINK, sink.path, sink.lines),)
            told = claim.claim.partition("\nMatch: ")[0]  # That line may hold another secret.
            return replace(claim, title=masked["title"] or claim.title, claim=told, exhibits=exhibits, details=secret)
        return claim

    def _package(self, claim: Discovery, said: dict[str, str], result: dict[str, Json], rule: RuleDetails) -> Discovery:
        name, path, image = (
            said["name"],
            claim.exhibits[0].path if claim.exhibits else "",
            said.get("image", self._image),
        )
        place = loose.mapping(next(iter(loose.sequence(result.get("locations"))), None))
        logical = (loose.text(each.get("fullyQualifiedName")) for each in loose.mappings(place.get("logicalLocations")))
        version = said.get("version") or next(
            (each.rpartition("@")[2] for each in logical if each.startswith(f"{name}@")), ""
        )
        fixed = said.get("fixed", "")
        if "type" in said and (stated := re.search(r"(?m)^Fix Version: (.+)", rule.rule.help)):
            fixed = stated[1].strip()
        ids = [
            said.get("id") or claim.rule.removesuffix(f"-{name}"),
            *re.findall(r"'([^']+)'", said.get("aliases", "")),
        ]
        package = Package(
            name=name,
            version=version,
            purl=make_purl(said.get("type") or ecosystem_of_manifest(path), name, version),
            fixed=fixed,
            advisories=tuple(dict.fromkeys(filter(None, ids))),
            path="" if image else path,
            within=image_name(image),
            image=image,
            file=path if image else "",
        )
        return replace(
            claim,
            title=rule.rule.name or f"{ids[0]} in {name}",
            component=Component(name, package.ecosystem or "package", version),
            exhibits=(Exhibit(Role.SINK, path),) if package.path else (),
            details=package,
        )


def _secret(claim: Discovery, result: dict[str, Json]) -> Discovery:
    sink, properties = claim.exhibits[0], loose.mapping(result.get("properties"))
    quote = loose.text(properties.get("offender")) or sink.quote.strip()
    is_bare = "\n" in quote or " has detected secret " in claim.claim or "offender" in properties
    values = [] if is_masked(quote) else [quote] if is_bare else secrets_quoted("gitleaks", quote)
    commit = loose.mapping(result.get("partialFingerprints")).get("commitSha") or properties.get("commit")
    secret = Secret(
        path=sink.path,
        line=sink.lines and sink.lines.start,
        commits=loose.texts(commit),
        values=tuple(values),
        masked_line=sink.quote if SCANNERS_MASK.search(sink.quote) else "",
    )
    title = f"Exposed secret: {claim.rule}" if " has detected secret " in claim.claim else claim.title
    return replace(claim, title=title, exhibits=(Exhibit(Role.SINK, sink.path, sink.lines),), details=secret)


def _endpoint(claim: Discovery, result: dict[str, Json]) -> Discovery:
    """SARIF names no parameter, so results with another address or message stay apart."""
    sink, request, reply = (
        claim.exhibits[0],
        loose.mapping(result.get("webRequest")),
        loose.mapping(result.get("webResponse")),
    )
    place = loose.mapping(next(iter(loose.sequence(result.get("locations"))), None))
    method, status = (
        loose.line(request.get("method")),
        f"{loose.text(reply.get('statusCode'))} {loose.line(reply.get('reasonPhrase'))}",
    )
    endpoint = Endpoint(
        address=sink.path,
        method=method,
        attack=loose.text(loose.mapping(place.get("properties")).get("attack")),
        observed=sink.quote[: 8 * SHOWN_CHARACTERS],
        request=_message(f"{method} {loose.text(request.get('target')) or sink.path} HTTP/1.1", request),
        reply=_message(f"HTTP/1.1 {status}", reply),
    )
    in_code = tuple(each for each in claim.exhibits if not each.path.startswith(_WEB))
    others = [each.path for each in claim.exhibits[1:] if each.path.startswith(_WEB)]
    return replace(
        claim,
        claim=claim.claim + "".join(f"\n\nAlso at: {each}" for each in others),
        component=Component(place_of(sink.path).host, "host"),
        exhibits=in_code,
        fingerprint=f"{sink.path}\n{claim.claim}\n{sink.quote}\n{method}",
        details=endpoint,
    )


def _message(first_line: str, parts: dict[str, Json]) -> str:
    headers = (f"{name}: {loose.line(value)}" for name, value in loose.mapping(parts.get("headers")).items())
    body = unify_newlines(loose.text(loose.mapping(parts.get("body")).get("text"))[: 8 * SHOWN_CHARACTERS])
    return "\n".join([first_line, *headers, "", body]).strip() if parts else ""
