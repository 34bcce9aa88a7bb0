"""gitleaks' JSON, of version 8 and of 7. It states no severity, and a secret is filed as high."""

from verifier.readers import loose
from verifier.readers.document import Document
from verifier.readers.scanners.filing import (
    Item,
    ScanFiling,
    records,
)
from verifier.report import Rule, Run, Secret, Tool
from verifier.vocabulary import Severity

FORMAT = "gitleaks JSON"


def read(documents: list[Document]) -> list[Run]:
    return [_read(document) for document in documents]


def _read(document: Document) -> Run:
    filing = ScanFiling(document.name)

    def leak(item: Item) -> None:
        """A commit's message can repeat the secret, so it is not kept."""
        secret = Secret(
            path=loose.path(loose.first(item, "File", "file")),
            line=loose.integer(loose.first(item, "StartLine", "lineNumber")),
            commits=loose.texts(loose.first(item, "Commit", "commit")),
            values=loose.texts(loose.first(item, "Secret", "offender")),
            masked_line=loose.quote(loose.first(item, "Match", "line")),
        )
        rule = loose.line(loose.first(item, "RuleID", "rule"))
        filing.add_secret(secret, rule, f"Exposed secret: {rule}", Severity.HIGH, item.get("EndLine"))
        filing.describe(Rule(rule, help=loose.text(item.get("Description"))))

    filing.read_each(records(document), leak, "leak")
    return filing.finish(Tool("gitleaks"), FORMAT)
