"""Follows exhibits that were found in one source into a later one, by their code. No tool reports them again."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from findings.evidence.exhibits import StoredExhibit, load_excerpts, to_stored_exhibit
from findings.importing.earlier_evidence import under_earlier_hash
from findings.source.known_secrets import claimed_secrets
from verifier.anchoring import WRITTEN
from verifier.excerpts import RedactedExcerpt
from verifier.exhibit_placement import ExhibitPlacer, PlacedExhibit
from verifier.quotes.closest import likeness
from verifier.quotes.edited import Edits
from verifier.quotes.misquotes import OTHER_SECRET, REMOVED
from verifier.quotes.source_search import SourceSearch
from verifier.recognition.code_search import places_of
from verifier.recognition.edited_in_place import edited_in_place
from verifier.recognition.file_hasher import FileHasher
from verifier.recognition.line_hashes import KeyedHasher
from verifier.recognition.sink_search import Tree
from verifier.report import Citation, Exhibit, Lines
from verifier.source_text import SourceText, normalise
from verifier.sources import Source
from verifier.vocabulary import Status

_FEWEST_LINES_TO_EDIT = 4  # So many are known by their likeness alone. Fewer need their neighbours too.
_EDITED_SINCE = "The code that was cited has changed in part. These are its lines now."


class Sought(NamedTuple):
    exhibit: StoredExhibit
    path: str  # Its file today, if that is known to have been renamed. Else its own.
    tree: Tree | None = None  # The source that it was found in. With it, code is followed into another file too.


class _Asked(NamedTuple):
    exhibit: Exhibit
    was_edited: bool = False


def is_removed(exhibit: PlacedExhibit) -> bool:
    return exhibit.hint == REMOVED


class ExhibitFollower:
    def __init__(self, project_id: int, source: Source, hasher: KeyedHasher) -> None:
        self._project_id, self._source, self._hasher = project_id, source, hasher
        self.excerpts: dict[str, RedactedExcerpt] = {}  # Of all that it returned.

    def follow(self, sought: Sequence[Sought]) -> list[StoredExhibit]:
        texts = load_excerpts(self._project_id, [each.exhibit for each in sought])
        quotes = [texts[each.exhibit.digest].text if each.exhibit.digest in texts else "" for each in sought]
        search = SourceSearch(self._source, quotes, WRITTEN)
        asked = {
            index: self._ask(each, quote, search)
            for index, (each, quote) in enumerate(zip(sought, quotes, strict=True))
            if quote and not self._is_unchanged(each) and each.exhibit.hint != OTHER_SECRET
        }
        paths = {each.exhibit.path for each in asked.values() if self._can_read(each.exhibit.path)}
        told = {
            path: claimed_secrets(self._project_id, path, self._source.sha256(path), search.text(path))
            for path in paths
        }
        placed = ExhibitPlacer(search, self._hasher).place([each.exhibit for each in asked.values()], told=told)
        followed = [each.exhibit for each in sought]
        for (index, each), new in zip(asked.items(), placed, strict=True):
            followed[index] = self._outcome(followed[index], new, search, was_edited=each.was_edited)
        return followed

    def _can_read(self, path: str) -> bool:
        return path in self._source.sizes and self._source.searchable(path)

    def _is_unchanged(self, sought: Sought) -> bool:
        """One that was stored without token hashes is placed again, to get them."""
        old = sought.exhibit
        same_file = (
            sought.path == old.path and old.path in self._source.sizes and self._source.sha256(old.path) == old.sha256
        )
        return same_file and old.status.found and bool(not old.mark or old.mark.code)

    def _ask(self, sought: Sought, quote: str, search: SourceSearch) -> _Asked:
        old, path = sought.exhibit, sought.path
        citation = Citation(old.written_at) if old.written_at else None
        asked = Exhibit(old.role, path, old.lines or old.claimed, quote, old.note, citation=citation)
        if not (old.mark and old.lines):
            return _Asked(asked)
        text = search.text(path) if self._can_read(path) else None
        if text and (lines := self._same_code(old, text)):
            return _Asked(_quoting(asked, text, lines))
        if sought.tree is not None:
            changed = [hit for hit in search.hits_anywhere(quote, but=[path]) if hit.path not in sought.tree]
            if len(changed) == 1 and (lines := changed[0].found.lines):
                return _Asked(_quoting(replace(asked, path=changed[0].path), search.text(changed[0].path), lines))
        is_long = sum(map(bool, normalise(quote).split("\n"))) >= _FEWEST_LINES_TO_EDIT
        if text and is_long and not text.occurrences(normalise(quote)):
            alike = likeness(text.lexed, normalise(quote))
            if alike and alike.is_alike:
                return _Asked(_quoting(asked, text, alike.lines), was_edited=True)
        if (
            text
            and not places_of(old.mark, text, self._hasher)
            and (lines := edited_in_place(old.mark, quote, text, self._hasher))
        ):
            return _Asked(_quoting(asked, text, lines), was_edited=True)
        return _Asked(asked)

    def _same_code(self, old: StoredExhibit, text: SourceText) -> Lines | None:
        """Of several copies, the one with the same neighbours. Line numbers of another version say nothing."""
        assert old.mark
        places = list(places_of(old.mark, text, self._hasher))
        if len(places) > 1:
            file = FileHasher(self._hasher, text)
            places = [each for each in places if old.mark.same_surroundings(file.mark(each))]
        return places[0] if len(places) == 1 else None

    def _outcome(
        self, old: StoredExhibit, new: PlacedExhibit, search: SourceSearch, *, was_edited: bool
    ) -> StoredExhibit:
        """An exhibit that was found becomes a refused one only when the source shows that its code is gone."""
        was_true = bool(old.written_at) and (old.was_true or (old.is_quote and old.status.found))
        if not new.status.found:
            if not old.status.found or not self._is_missing(old, new.path, search):
                return old
            return to_stored_exhibit(
                replace(new, hint=REMOVED, invented=False, closest=None, was_true=was_true), self.excerpts
            )
        if was_edited or (is_removed(old) and old.written_at):
            hint = _EDITED_SINCE * was_edited
            new = replace(new, status=Status.LOCATED, rule=None, edits=None, hint=hint, was_true=was_true)
        elif old.status.found:
            same_rows = bool(old.mark and new.mark and old.mark.height == new.mark.height)
            edits = old.edits if same_rows or not old.edits else Edits()
            new = replace(new, status=old.status, rule=old.rule, edits=edits, hint=old.hint, was_true=old.was_true)
        stored = to_stored_exhibit(replace(new, claimed=new.lines), self.excerpts)
        same = old.mark and stored.mark and old.status.found and old.mark.same_code(stored.mark)
        return under_earlier_hash(stored, old) if same else stored

    def _is_missing(self, old: StoredExhibit, path: str, search: SourceSearch) -> bool:
        if path not in self._source.sizes:
            return self._source.is_deleted(path)
        return self._can_read(path) and not (old.mark and places_of(old.mark, search.text(path), self._hasher))


def _quoting(asked: Exhibit, text: SourceText, lines: Lines) -> Exhibit:
    return replace(asked, lines=lines, quote="\n".join(text.lines[lines.start - 1 : lines.end]))
