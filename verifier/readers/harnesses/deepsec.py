"""deepsec: a project's data folder, with one record for each file, or what `deepsec export --format json` writes."""

import re
from functools import partial

from msgspec.structs import replace

from verifier.json_value import Json
from verifier.readers import loose
from verifier.readers.account import Harmless
from verifier.readers.document import Document
from verifier.readers.filing import Filing, prose, words
from verifier.readers.harnesses import any_finding_fits, findings_in, grouped
from verifier.report import Discovery, Examined, Exhibit, Gap, Lines, Opinion, Run, Tool
from verifier.vocabulary import FailedGate, GapKind, Role, Severity, Verdict

FORMAT = "deepsec"
OWN_FILES = ("reports/*", "setup/*", "debug/*", "*.md", "project.json", "config.json", "tech.json")

_BUGS = ("bug", "high_bug")
_VERDICTS = {
    **dict.fromkeys(("true_positive", "accepted_risk"), Verdict.SUPPORTED),
    **dict.fromkeys(("false_positive", "fixed", "duplicate"), Verdict.UNSUPPORTED),
    "uncertain": Verdict.NEEDS_RUNTIME_TEST,
}
_HANDLED_FIELDS = {
    "title",
    "severity",
    "vulnSlug",
    "lineNumbers",
    "confidence",
    "revalidation",
    "producedByRunId",
    "findingId",
}


def matches(document: Document) -> bool:
    return _is_record(document) or _is_stage(document) or _is_export(document)


def _is_record(document: Document) -> bool:
    return "filePath" in document.fields and not document.fields.keys().isdisjoint({"fileHash", "analysisHistory"})


def _is_stage(document: Document) -> bool:
    return {"runId", "projectId", "phase"} <= document.fields.keys()


def _is_export(document: Document) -> bool:
    return any_finding_fits(document, lambda item: "vulnSlug" in loose.mapping(item.get("metadata")))


def folder_of(document: Document) -> str:
    """The project's data folder, which keeps its records in `files/` and its stages in `runs/`."""
    if _is_record(document):
        return document.name.removesuffix(f"/files/{loose.path(document.get('filePath'))}.json")
    return document.folder.removesuffix("/runs")


def read(documents: list[Document]) -> list[Run]:
    recorded = {loose.name(document.get("projectId")) for document in documents if _is_record(document)}

    def project_of(document: Document) -> str:
        """An export goes with the records that it repeats, if they are all here."""
        if not _is_export(document):
            return loose.name(document.get("projectId"))
        exported = set(map(_exported_project, loose.sequence(findings_in(document))))
        return min(exported) if exported <= recorded else ""

    projects = grouped(documents, project_of)
    several = len(projects.keys() - {""}) > 1
    return [replace(_read_project(own), scope=name if several else "") for name, own in projects.items()]


def _exported_project(item: Json) -> str:
    return loose.name(loose.mapping(loose.mapping(item).get("metadata")).get("projectId"))


def _read_project(documents: list[Document]) -> Run:
    filing = Filing(documents[0].name)
    examined, latest = [], []
    records = [document for document in documents if _is_record(document)]
    for document in records:
        record = document.value
        file = Examined(loose.path(record.get("filePath")), loose.sha256(record.get("fileHash")))
        filing.each(document.name, loose.sequence(record.get("findings")), partial(_add_finding, file=file))
        latest += loose.mappings(record.get("analysisHistory"))[-1:]
        if gap := _gap(file.path, record):
            filing.gaps.append(gap)
        elif file.path:
            examined.append(file)
        else:
            filing.skip("the record names no file")
    exports = list(filter(_is_export, documents))
    for document in exports:
        if records:
            filing.name = document.name
            filing.leave_out("its findings", Harmless.REPEAT)
        else:
            filing.each(document.name, findings_in(document), _add_exported_finding)
    filing.name = FORMAT
    if filing.gaps:
        filing.unfinished(f"{len(filing.gaps):,} of {len(records):,} files were not analysed")
    elif not records and not exports:
        filing.unfinished("there is no record of any file")
    stages = [document.value for document in documents if _is_stage(document)]
    last = max(stages, key=lambda stage: loose.text(stage.get("runId")), default=None)
    if last and loose.token(last.get("phase")) != "done":
        filing.unfinished(f"the phase of its last stage is {loose.name(last.get('phase')) or 'not stated'}")
    models = {loose.name(entry.get("model")) for entry in latest}
    return filing.run(
        Tool(FORMAT, model=models.pop() if len(models) == 1 else "", rewords=True),
        FORMAT,
        scanned_at=max(filter(None, (loose.moment(entry.get("investigatedAt")) for entry in latest)), default=None),
        files=tuple(examined) if records else None,
    )


def _gap(path: str, record: dict[str, Json]) -> Gap | None:
    status = loose.token(record.get("status"))
    history = loose.mappings(record.get("analysisHistory"))
    refusal = loose.mapping(history[-1].get("refusal")) if history else {}
    if status == "error":
        return Gap(path, GapKind.FAILED, "The agent crashed on this file.")
    if loose.flag(refusal.get("refused")):
        return Gap(path, GapKind.FAILED, f"The model refused part of its work. {words(refusal.get('reason'))}".strip())
    if status == "analyzed" or (not status and (history or record.get("findings"))):
        return None
    return Gap(path, GapKind.UNEXAMINED, f"The file is still {loose.name(status) or 'pending'}.")


def _add_exported_finding(filing: Filing, item: dict[str, Json]) -> None:
    """An export wraps the finding's own words in a page about its owners."""
    metadata = loose.mapping(item.get("metadata"))
    page = loose.text(item.get("description"))
    body = re.split(r"\n## (?:Revalidation|Top contributors|Recent committers)", page.rpartition("\n## Finding\n")[2])
    title = re.sub(r"^\[[A-Z_]+\] ", "", loose.text(item.get("title")))
    finding = {key: metadata.get(key) for key in _HANDLED_FIELDS} | {"title": title, "description": body[0]}
    _add_finding(filing, finding, Examined(loose.path(metadata.get("filePath"))))


def _add_finding(filing: Filing, item: dict[str, Json], file: Examined) -> None:
    bug = loose.token(item.get("severity")) in _BUGS
    discovery = filing.add(
        Discovery(
            id="",
            title=loose.text(loose.first(item, "title", "description")),
            rule=loose.name(item.get("vulnSlug")),
            claim=prose(item, "description", _HANDLED_FIELDS),
            severity=Severity.LOW if bug else filing.severity(item.get("severity")),
            confidence=loose.confidence(item.get("confidence")),
            root=file.path,
            exhibits=tuple(
                Exhibit(Role.CONTEXT if position else Role.SINK, file.path, lines, sha256=file.sha256)
                for position, lines in enumerate(_ranges(item.get("lineNumbers")) if file.path else ())
            ),
            flags=("deepsec calls this a bug, not a vulnerability.",) if bug else (),
        )
    )
    check = loose.mapping(item.get("revalidation"))
    if verdict := filing.verdict(check.get("verdict"), _VERDICTS):
        word, adjusted = loose.token(check.get("verdict")), check.get("adjustedSeverity")
        severity = Severity.LOW if loose.token(adjusted) in _BUGS else loose.severity(adjusted)
        lower = verdict is Verdict.SUPPORTED and severity and severity.rank < discovery.severity.rank
        opinion = Opinion(
            discovery=discovery.id,
            verdict=Verdict.DOWNGRADED if lower else verdict,
            severity=severity,
            rationale=f"{word.replace('_', ' ').capitalize()}. {words(check.get('reasoning'))}".strip(),
            gate=FailedGate.DUPLICATE if word == "duplicate" else None,
        )
        filing.judge(opinion, loose.name(check.get("model")))


def _ranges(numbers: Json) -> list[Lines | None]:
    """Neighbouring lines make one range. With no line, the whole file is cited."""
    ranges: list[Lines] = []
    for lines in filter(None, map(loose.lines, loose.sequence(numbers))):
        if ranges and ranges[-1].start <= lines.start <= ranges[-1].end + 1:
            ranges[-1] = Lines(ranges[-1].start, max(ranges[-1].end, lines.end))
        else:
            ranges.append(lines)
    return [*ranges] or [None]
