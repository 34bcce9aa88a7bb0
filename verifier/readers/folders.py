"""Accounts for every file in a folder of reports. One that is neither read nor known to be harmless is a loss."""

import posixpath
import re
from collections.abc import Callable, Collection
from fnmatch import fnmatchcase
from typing import NamedTuple

from verifier.errors import BadInput
from verifier.readers.account import Account, Harmless
from verifier.readers.document import Document, is_prose_name
from verifier.readers.unpacking import ReportInput

_NO_REPORT = re.compile(
    r"(?i)\._.*|node_modules|\.DS_Store|Thumbs\.db|\.git(keep|ignore)|(README|LICEN[CS]E)(\.md|\.txt)?|report\.md|.*\.log",
    re.DOTALL,
)
_BESIDE_PROSE = re.compile(r"(?is).*/\.[^/]+/.*|.*\.(png|jpe?g|gif|svg|webp|mp4|mov)")  # Hidden folders, and pictures.
_FEWEST_IN_A_MIXED_BATCH = 3


class UnknownFormat(BadInput):
    """A valid file that no reader knows."""


class EmptyList(UnknownFormat):
    """It names no tool, so it only means "no findings" beside a harness's other files."""


class HarnessFolder(NamedTuple):
    """A folder that a harness wrote."""

    path: str
    own_files: Collection[str]  # The reader's `OWN_FILES`.
    is_copy: Callable[[Document], bool]

    def holds(self, name: str) -> bool:
        return name.startswith(self.path + "/")

    def inner(self, name: str) -> str:
        return name.removeprefix(self.path + "/")

    def is_draft(self, name: str) -> bool:
        """In a folder of candidates and test inputs, which can look like reports."""
        return any(name.startswith(f"{self.path}/{each}") for each in self.own_files if each.endswith("/"))

    def owns(self, name: str) -> bool:
        inner = self.inner(name)
        patterns = (each for each in self.own_files if ("/" in each) == ("/" in inner))
        return self.holds(name) and (self.is_draft(name) or any(fnmatchcase(inner, each) for each in patterns))


def written_reports(folder: ReportInput, others: int, harnesses: Collection[HarnessFolder]) -> list[Document]:
    """`others` counts its scanners' reports. Beside those, prose is their notes, unless there is much more of it."""
    prose = [
        each
        for each in folder.documents
        if each.name in folder.unopened and each.raw and is_prose_name(each.name)
        if not _BESIDE_PROSE.fullmatch(each.name.removeprefix(folder.name))
        if not _NO_REPORT.fullmatch(base := posixpath.basename(each.name)) or base.lower() == "report.md"
        if not any(harness.holds(each.name) for harness in harnesses)
    ]
    return prose if not others or len(prose) >= max(_FEWEST_IN_A_MIXED_BATCH, others + 1) else []


def documents_to_read(
    folder: ReportInput,
    faults: dict[str, BadInput],
    harnesses: Collection[HarnessFolder],
    written: Collection[str],
    account: Account,
) -> list[Document]:
    """`faults` says, by name, why a document has no reader. `written` names those that are read as prose.

    Every other file that is not returned enters the account.
    """
    kept = []
    for document in folder.opened:
        name, fault = document.name, faults.get(document.name)
        around = [each for each in harnesses if each.holds(name)]
        if owner := next((each for each in around if each.is_draft(name) or (fault and each.owns(name))), None):
            account.leave_out(owner.inner(name), Harmless.WORKING_FILE)
        elif isinstance(fault, EmptyList) and any(each.path == document.folder for each in around):
            account.leave_out(name, Harmless.NO_FINDING)
        elif isinstance(fault, UnknownFormat):
            account.skip(_not_read(name))
        elif fault:
            account.skip(str(fault).removesuffix("."))
        elif any(each.is_copy(document) for each in around):
            account.leave_out(name, Harmless.REPEAT)
        else:
            kept.append(document)
    for name in sorted(folder.unopened.keys() - set(written)):
        if owner := next((each for each in harnesses if each.owns(name)), None):
            account.leave_out(owner.inner(name), Harmless.WORKING_FILE)
        elif _NO_REPORT.fullmatch(posixpath.basename(name)) or (
            written and _BESIDE_PROSE.fullmatch(name.removeprefix(folder.name))
        ):
            account.leave_out(name, Harmless.NO_REPORT)
        elif reason := folder.unopened[name]:
            account.skip(f"{name} was not read ({reason.phrase}) and may hold findings")
        else:
            account.skip(_not_read(name))
    return kept


def _not_read(name: str) -> str:
    return f"{name} was not read and may hold findings (if it holds none, take it out or pass the reports by name)"
