"""Secrets that no pattern finds, and only a claim points out. They reach neither a verifier nor a stored answer."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from verifier import limits
from verifier.hardcoded import claims_a_secret, secrets_quoted, values_in
from verifier.report import Discovery, Exhibit
from verifier.review.evidence import locate
from verifier.sourcetext import SourceText
from verifier.vocabulary import Role


class Concealer:
    def __init__(self, claims: Iterable[tuple[str, Discovery]]) -> None:
        """Each claim comes with the name of its tool."""
        self._sinks: dict[str, list[tuple[str, Exhibit]]] = defaultdict(list)
        for tool, claim in claims:
            if claims_a_secret(tool, claim):
                for exhibit in claim.exhibits:
                    if exhibit.role is Role.SINK:
                        self._sinks[exhibit.path].append((tool, exhibit))

    def secrets(self, texts: Mapping[str, SourceText]) -> set[str]:
        found = set()
        for path, text in texts.items():
            for tool, exhibit in self._sinks.get(path, ()):
                found.update(secrets_quoted(tool, exhibit.quote))
                if lines := locate(exhibit, texts).lines or exhibit.lines:
                    cited = text.lines[lines.start - 1 : lines.end][: limits.CONTEXT_LINES]
                    short = (line for line in cited if len(line) <= limits.QUOTE_CHARACTERS)
                    found.update(value for line in short for value in values_in(line))
        return found

    def conceal(self, texts: Mapping[str, SourceText]) -> None:
        if secrets := self.secrets(texts):
            for text in texts.values():
                text.conceal(secrets)
