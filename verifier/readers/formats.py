"""Finds each document's reader."""

from collections.abc import Iterator
from importlib import import_module
from typing import Protocol, cast

from msgspec.structs import replace

from verifier.errors import BadInput
from verifier.readers import sarif
from verifier.readers.document import Document, TooManyResults, TruncatedJson
from verifier.readers.unpacking import ReportInput
from verifier.report import Run
from verifier.text import shorten
from verifier.vocabulary import RunStatus


class Reader(Protocol):
    """A module that reads one format."""

    FORMAT: str

    def matches(self, document: Document) -> bool: ...

    def read(self, documents: list[Document]) -> list[Run]:
        """Gets every document that matched at once, since a harness spreads one run over several files."""


# Asked in this order and imported on use. Cloudflare's real files have the loosest shape, so it comes last.
STANDARDS = ("runfile", "exported", "sarif")
HARNESSES = tuple(f"harnesses.{name}" for name in ("codex", "strix", "deepsec", "claude", "cloudflare"))
SPREADSHEET = "spreadsheet"
_EXPORTED_DOCUMENT = "exported.documents"
_EXPORTERS = ("harnesses.codex", "harnesses.strix")  # They save their findings again, as CSV and SARIF.
_DRAFTS = ("agents", "artifacts", ".state")  # Where a harness keeps candidates and test inputs beside its findings.

_MatchedDocument = tuple[str, Document]


class _NoReport(BadInput):
    """A valid file that is not a report. In a folder it is skipped."""


def read_inputs(inputs: list[ReportInput]) -> list[Run]:
    # In a folder, a harness's reader gets the first look at SARIF. A single file skips those imports.
    lone = len(inputs) == 1 and not inputs[0].is_folder
    order = STANDARDS + HARNESSES if lone else STANDARDS[:-1] + HARNESSES + STANDARDS[-1:]
    by_reader: dict[str, dict[str, Document]] = {}
    broken: list[str] = []
    left_out_copies: list[str] = []
    for each in inputs:
        found = (
            _in_folder(each, order, broken, left_out_copies)
            if each.is_folder
            else [_identify(each.documents[0], order)]
        )
        for key, document in found:
            by_reader.setdefault(key, {}).setdefault(document.sha256, document)
    runs = [run for key, documents in by_reader.items() for run in _reader(key).read(list(documents.values()))]
    if broken:  # Nobody can tell whose findings the broken file held.
        runs = [replace(run, status=RunStatus.worst([run.status, RunStatus.PARTIAL])) for run in runs]
    return [replace(runs[0], warnings=(*broken, *left_out_copies, *runs[0].warnings)), *runs[1:]]


def _reader(key: str) -> Reader:
    return cast(Reader, import_module(f"verifier.readers.{key}"))


def _in_folder(
    folder: ReportInput, order: tuple[str, ...], broken: list[str], left_out_copies: list[str]
) -> list[_MatchedDocument]:
    found: list[_MatchedDocument] = []
    faults: dict[str, BadInput] = {}
    for document in folder.documents:
        try:
            found.append(_identify(document, order))
        except _NoReport:
            continue
        except TooManyResults:
            raise
        except BadInput as fault:
            faults[document.name] = fault
    if not found:
        raise next(iter(faults.values()), BadInput(f"{folder.name} holds no report. {_known_formats()}"))
    drafts = tuple({f"{document.folder}/{name}/" for key, document in found if key in HARNESSES for name in _DRAFTS})
    found = [(key, document) for key, document in found if not document.name.startswith(drafts)]
    broken += [f"{str(fault)[:-1]}; skipped" for name, fault in faults.items() if not name.startswith(drafts)]
    harness_folders = tuple({document.folder + "/" for key, document in found if key in _EXPORTERS})
    exports = [
        document for key, document in found if document.name.startswith(harness_folders) and _is_export(key, document)
    ]
    if exports:
        names = shorten(", ".join(document.name for document in exports), 300)
        left_out_copies.append(
            f"{names}: left out as a harness's copy of its findings; name a file itself to have it read"
        )
    return [(key, document) for key, document in found if document not in exports]


def _is_export(key: str, document: Document) -> bool:
    return key == SPREADSHEET or (key == "sarif" and any(tool.rewords for tool in sarif.tools(document)))


def _identify(document: Document, order: tuple[str, ...]) -> _MatchedDocument:
    try:
        key = _by_shape(document, order)
    except TooManyResults:
        raise
    except BadInput as not_json:
        if _reader(_EXPORTED_DOCUMENT).matches(document):
            return _EXPORTED_DOCUMENT, document
        if fenced := _fenced(document, order):
            return fenced
        if _reader(SPREADSHEET).matches(document):
            return SPREADSHEET, document
        if document.name.lower().endswith((".csv", ".tsv")):
            raise _NoReport(
                f"{document.name} has no header row of findings. It needs a column for the title, "
                "and one for the severity, file, host or package."
            ) from not_json
        raise
    if key:
        return key, document
    if document.items == [] or document.get("findings") == []:
        raise _NoReport(
            f"{document.name} is an empty list of findings, which names no tool and does not show that a scan ran. "
            "Pass the harness's whole folder, or a run file with no discoveries."
        )
    raise _NoReport(f"{document.name} is in an unknown format. {_known_formats()}")


def _by_shape(document: Document, order: tuple[str, ...]) -> str | None:
    return next((key for key in order if _reader(key).matches(document)), None)


def _fenced(document: Document, order: tuple[str, ...]) -> _MatchedDocument | None:
    blocks = document.fenced()
    found = list({block.sha256: (key, block) for key, block in _reports_among(blocks, order)}.values())
    if len(found) > 1:
        raise BadInput(f"{document.name} holds {len(found)} different reports in Markdown fences. Keep one.")
    return found[0] if found else _identify(blocks[-1], order) if blocks else None


def _reports_among(blocks: list[Document], order: tuple[str, ...]) -> Iterator[_MatchedDocument]:
    """Prose can fence broken JSON as an example, but a last block that was cut off may be the real report."""
    for block in blocks:
        try:
            if key := _by_shape(block, order):
                yield key, block
        except TruncatedJson:
            if block is blocks[-1]:
                raise
        except BadInput:
            continue


def _known_formats() -> str:
    return f"Proofdesk reads {', '.join(_reader(key).FORMAT for key in (*STANDARDS, *HARNESSES, SPREADSHEET))}."
