"""Analysts' exhibits belong to the finding, so they are searched for again in each new source."""

import msgspec
from msgspec.structs import replace

from findings.evidence.exhibits import (
    StoredExhibit,
    finding_exhibits,
    load_excerpts,
    store_excerpts,
    to_stored_exhibit,
)
from findings.importing.earlier_evidence import under_earlier_hash, with_spans
from findings.importing.staging import StagedDiscovery
from findings.models import Finding
from findings.source.known_secrets import claimed_secrets
from verifier.anchoring import VERBATIM
from verifier.excerpts import RedactedExcerpt
from verifier.exhibit_placement import ExhibitPlacer, PlacedExhibit
from verifier.quotes.source_search import SourceSearch
from verifier.recognition.code_search import places_of
from verifier.recognition.line_hashes import KeyedHasher
from verifier.report import Exhibit
from verifier.source_text import normalise
from verifier.sources import Source


class Reanchorer:
    def __init__(self, project_id: int, source: Source, hasher: KeyedHasher) -> None:
        self._project_id, self._source, self._hasher = project_id, source, hasher

    def reanchor(self, findings: list[Finding], staged: dict[int, StagedDiscovery]) -> dict[int, dict[str, object]]:
        """The exhibits as they stand in this source, by finding id and key."""
        stored = {each.pk: finding_exhibits([], None, each.added, each.track.reanchored) for each in findings}
        earlier = with_spans(
            self._project_id, {pk: [each.exhibit for each in listed] for pk, listed in stored.items()}, self._hasher
        )
        supplied = [(pk, each.key, old) for pk in stored for each, old in zip(stored[pk], earlier[pk], strict=True)]
        texts = load_excerpts(self._project_id, [old for _, _, old in supplied])
        asked = []
        for pk, _, old in supplied:
            now = staged[pk]
            renamed = now.known and old.path == now.known.identity.path and old.path not in self._source.sizes
            quote = texts[old.digest].text if old.digest in texts else ""
            exhibit = Exhibit(old.role, now.identity.path if renamed else old.path, old.lines, quote, old.note)
            asked.append(self._as_it_stands(exhibit, old))
        excerpts: dict[str, RedactedExcerpt] = {}
        placed: dict[int, dict[str, object]] = {}
        for (pk, key, old), new in zip(supplied, self._place(asked), strict=True):
            placed.setdefault(pk, {})[key] = msgspec.to_builtins(self._follow(old, new, excerpts))
        store_excerpts(self._project_id, excerpts)
        return placed

    def _as_it_stands(self, asked: Exhibit, old: StoredExhibit) -> Exhibit:
        """Quotes the exhibit anew if its code was reformatted."""
        if not (
            old.mark and old.mark.height and asked.path in self._source.sizes and self._source.searchable(asked.path)
        ):
            return asked
        text = self._source.text(asked.path)
        if text.occurrences(normalise(asked.quote)) or len(places := places_of(old.mark, text, self._hasher)) != 1:
            return asked
        (lines,) = places
        return replace(asked, lines=lines, quote="\n".join(text.lines[lines.start - 1 : lines.end]))

    def _follow(self, old: StoredExhibit, new: PlacedExhibit, excerpts: dict[str, RedactedExcerpt]) -> StoredExhibit:
        """An exhibit that was found becomes a refused one only when the source shows that its code is gone."""
        unchanged = (new.sha256, new.path) == (old.sha256, old.path)
        if unchanged and (not old.mark or old.mark.code or new.lines != old.lines):
            return old
        if old.status.found and not new.status.found and not self._is_removed(old, new.path):
            return old
        stored = to_stored_exhibit(replace(new, claimed=new.lines or new.claimed), excerpts)
        same = old.mark and stored.mark and old.status.found and new.status.found and old.mark.same_code(stored.mark)
        return under_earlier_hash(stored, old) if same else stored

    def _is_removed(self, old: StoredExhibit, path: str) -> bool:
        if path not in self._source.sizes:
            return self._source.is_deleted(path)
        return self._source.searchable(path) and not (
            old.mark and places_of(old.mark, self._source.text(path), self._hasher)
        )

    def _place(self, asked: list[Exhibit]) -> list[PlacedExhibit]:
        readable = {
            each.path for each in asked if each.path in self._source.sizes and self._source.searchable(each.path)
        }
        told = {
            path: claimed_secrets(self._project_id, path, self._source.sha256(path), self._source.text(path))
            for path in readable
        }
        return ExhibitPlacer(SourceSearch(self._source, [each.quote for each in asked], VERBATIM), self._hasher).place(
            asked, told=told
        )
