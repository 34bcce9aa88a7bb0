"""Keeps secrets that only a claim points out away from the verifier model and the answer cache."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from verifier.exhibit_placement import assigned_values_at
from verifier.masking.claimed_secrets import claims_a_secret, secrets_quoted
from verifier.report import Discovery, Exhibit
from verifier.source_text import SourceText
from verifier.vocabulary import Role


class ClaimedSecretMasker:
    def __init__(self, claims: Iterable[tuple[str, Discovery]]) -> None:
        """Each claim comes with the name of its tool."""
        self._sinks: dict[str, list[tuple[str, Exhibit]]] = defaultdict(list)
        for tool, claim in claims:
            if claims_a_secret(tool, claim):
                for exhibit in claim.exhibits:
                    if exhibit.role is Role.SINK:
                        self._sinks[exhibit.path].append((tool, exhibit))

    def secrets(self, texts: Mapping[str, SourceText]) -> set[str]:
        found: set[str] = set()
        for path, text in texts.items():
            for tool, exhibit in self._sinks.get(path, ()):
                found.update(secrets_quoted(tool, exhibit.quote), assigned_values_at(text, [exhibit]))
        return found

    def conceal(self, texts: Mapping[str, SourceText]) -> None:
        if secrets := self.secrets(texts):
            for text in texts.values():
                text.conceal(secrets)
