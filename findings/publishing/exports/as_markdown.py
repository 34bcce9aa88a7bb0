"""Markdown, to paste into a mail or a vendor's form. `verifier.readers.exported` reads its exhibits back."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from findings.evidence.exhibits import FindingExhibit
from findings.publishing.exports import sentences
from findings.publishing.exports.entries import ExportEntry
from findings.publishing.exports.selection import ExportSelection
from verifier.markdown.to_commonmark import code_span, escape_inline, escape_paragraphs, fenced, prefixed, to_commonmark
from verifier.published_advisory import EXPORT_FORMAT
from verifier.text import isolated

HOW_TO_CHECK = "To check the exhibits against your own copy of the source, with no account:"


def write(selection: ExportSelection) -> Iterator[str]:
    yield f"<!-- {EXPORT_FORMAT} -->\n"
    if left_out := sentences.left_out(selection.stated_left_out):
        yield f"\n{left_out}\n"
    any_entry = False
    for entry in selection.entries():
        any_entry = True
        yield "\n" + "\n\n".join(_blocks(entry)) + "\n\n---\n"
    yield (
        f"\n{HOW_TO_CHECK} `proofdesk check THIS-FILE --source FOLDER`\n"
        if any_entry
        else f"\nThere is nothing {'else ' * bool(left_out)}to report.\n"
    )


def details(entry: ExportEntry) -> str:
    """Without the title, for formats that have a field for it."""
    return "\n\n".join(list(_blocks(entry))[1:])


def _blocks(entry: ExportEntry) -> Iterator[str]:
    advisory = entry.advisory
    yield f"# {entry.name}: " + re.sub("#$", r"\\#", escape_inline(isolated(advisory.title)))
    for notice in filter(None, (sentences.unpublished(entry), *sentences.notices(entry))):
        yield prefixed("> ", f"**{escape_inline(notice.heading)}.** {_after_label(notice.text)}", "> ")
    corrected = f", corrected to {entry.severity}" if entry.severity != advisory.severity else ""
    yield f"**Severity: {advisory.severity}{corrected}.** {sentences.confirmation(advisory)}."
    yield _pairs(sentences.facts(entry))
    yield from _section("Summary", to_commonmark(advisory.summary) if advisory.summary != advisory.title else "")
    yield from _section("Preconditions", _list(map(to_commonmark, advisory.preconditions)))
    steps = "\n".join(prefixed(f"{number}. ", to_commonmark(step)) for number, step in enumerate(advisory.steps, 1))
    yield from _section("Steps to reproduce", steps, advisory.proof and fenced(advisory.proof))
    yield from _section("Evidence", *(_exhibit(number, each) for number, each in enumerate(entry.exhibits, 1)))
    recorded = (f"**{label}**\n\n{fenced(text)}" for label, text in sentences.transcripts(advisory))
    yield from _section("As the tool recorded it", *recorded)
    yield from _section(
        "Runtime tests", "\n\n".join(_result(n, sentences.result(r)) for n, r in enumerate(advisory.results, 1))
    )
    yield from _section("Suggested fix", to_commonmark(advisory.fix))
    rationale = advisory.verdict.rationale if advisory.verdict else ""
    yield from _section("Second opinion", escape_paragraphs(sentences.verdict(advisory)), to_commonmark(rationale))
    yield from _section("What was not checked", _list(map(escape_paragraphs, sentences.not_checked(advisory))))
    yield from _section("Disclosure", _pairs(sentences.disclosure(entry)))
    yield from _section("Review", _pairs(sentences.signatures(entry)))
    yield from _section("Earlier text", _pairs(sentences.earlier_text(entry)))


def _section(heading: str, *blocks: str) -> list[str]:
    return [f"## {heading}", *filter(None, blocks)] if any(blocks) else []


def _result(number: int, pairs: sentences.LabelledValues) -> str:
    return f"### Test {number}\n\n{_pairs(pairs)}"


def _exhibit(number: int, cited: FindingExhibit) -> str:
    exhibit = cited.exhibit
    lines = exhibit.lines or exhibit.claimed
    place = f", {'line' if lines.start == lines.end else 'lines'} {lines}" if lines else ""
    language = re.sub(r"[^a-z0-9]", "", posixpath.splitext(exhibit.path)[1].lower())
    blocks = (
        f"### {number}. {exhibit.role.label}: {code_span(exhibit.path or '(no file)')}{place}",
        escape_paragraphs(exhibit.note),
        fenced(exhibit.excerpt.text, language) if exhibit.excerpt else "",
        sentences.exhibit_status(cited) + (f" SHA-256 of the file: `{exhibit.sha256}`" if exhibit.status.found else ""),
    )
    return "\n\n".join(filter(None, blocks))


def _list(texts: Iterable[str]) -> str:
    return "\n".join(prefixed("- ", text) for text in texts)


def _pairs(pairs: sentences.LabelledValues) -> str:
    return _list(f"**{label}:** {_after_label(isolated(text))}" for label, text in pairs)


def _after_label(text: str) -> str:
    """Plain text. Only a fence keeps indentation."""
    return f"\n\n{fenced(text)}" if re.search(r"(?m)^(?:  |\t)[ \t]*\S", text) else escape_paragraphs(text)
