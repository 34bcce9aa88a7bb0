"""TruffleHog's JSON lines, of version 3 and of 2. A secret is filed as high, and as critical if it was verified."""

import base64
import re
from contextlib import suppress

from verifier.masking.claimed_secrets import assigned_values_in
from verifier.packages.names import image_name
from verifier.readers import loose
from verifier.readers.account import Harmless
from verifier.readers.document import Document
from verifier.readers.scanners.filing import (
    Item,
    ScanFiling,
    dig,
    paragraphs,
    records,
)
from verifier.report import Run, Secret, Tool
from verifier.vocabulary import Severity

FORMAT = "TruffleHog JSON lines"

_SOURCE_TREES = ("Git", "Github", "Gitlab", "Filesystem", "Bitbucket", "AzureRepos")


def read(documents: list[Document]) -> list[Run]:
    return [_read(document) for document in documents]


def _read(document: Document) -> Run:
    filing = ScanFiling(document.name)

    def line(item: Item) -> None:
        if "stringsFound" in item:
            _version_2(filing, item)
        elif "DetectorName" in item:
            _result(filing, item)
        elif "level" in item and "msg" in item:  # Its log, where both streams went to one file.
            filing.leave_out("a line of its log", Harmless.NO_REPORT)
            if item["level"] == "error":
                filing.error(
                    paragraphs(item["msg"], error=item.get("error")), loose.path(loose.first(item, "path", "file"))
                )

    filing.read_each(records(document), line, "line")
    return filing.finish(Tool("TruffleHog"), FORMAT)


def _result(filing: ScanFiling, item: Item) -> None:
    kind, where = next(iter(loose.mapping(dig(item, "SourceMetadata", "Data")).items()), ("", None))
    place, raw, both = loose.mapping(where), loose.text(item.get("Raw")), loose.text(item.get("RawV2"))
    within = image_name(loose.line(place.get("image"))) or loose.line(loose.first(place, "bucket", "link")) or kind
    if "RawV2" not in item and "DecoderName" not in item:  # Until 3.28, `Raw` was Base64.
        with suppress(ValueError):
            raw = base64.b64decode(raw, validate=True).decode().replace("\0", "") or raw
    # For a key with an id, such as AWS's, `RawV2` is the two together.
    other = both.replace(raw, "").strip(":;/ ") if raw and raw in both else both
    secret = Secret(
        path=loose.path(place.get("file")),
        line=loose.integer(place.get("line")),
        commits=tuple(each for each in loose.texts(place.get("commit")) if re.fullmatch("[0-9a-f]+", each)),
        within="" if kind in _SOURCE_TREES and place.get("file") else within,
        verified=item.get("Verified") is True,
        values=(raw, other),
    )
    detector = loose.line(
        dig(item, "ExtraData", "name") if item["DetectorName"] == "CustomRegex" else item["DetectorName"]
    )
    filing.add_secret(
        secret, detector, f"Exposed secret: {detector}", Severity.CRITICAL if secret.verified else Severity.HIGH
    )


def _version_2(filing: ScanFiling, item: Item) -> None:
    rule = loose.line(item.get("reason"))
    for found in loose.texts(item["stringsFound"]):
        values = tuple(assigned_values_in(found)[:1]) or (found,)
        secret = Secret(path=loose.path(item.get("path")), commits=loose.texts(item.get("commitHash")), values=values)
        filing.add_secret(secret, rule, f"Exposed secret: {rule}", Severity.HIGH)
