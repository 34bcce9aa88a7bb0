"""Tells when a report cites a library that the source uses and leaves out, such as an empty submodule."""

import posixpath
import re
from functools import cached_property

from verifier.quotes.source_search import SourceSearch, is_code_file
from verifier.sources.left_out import LeftOut

NOT_SUPPLIED = "Source not supplied"

_IMPORT = re.compile(rb"""(?m)(?:^[ \t]*(?:import|#include)\b[^;"'<]{0,400}|\brequire\()["']([^"'\n]{3,300})["']""")
_INSTALLED = re.compile(r"(?:^|/)(?:node_modules|site-packages|@[\w-]+)/")
_COMMON = frozenset({"contracts", "contract", "monorepo", "utils", "common", "library", "source", "package", "plugin"})
_DEFINITION = re.compile(r"\b(?:function|modifier|struct|library|def|func|fn|class) +([A-Za-z_]\w{3,80})")
_USING_FILES = 12
_BUNDLE_LINE = 300  # With longer lines on average, a file is somebody else's code, minified.
_READ_FILES = 2000
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]{4,}")


class Libraries:
    def __init__(self, search: SourceSearch) -> None:
        self._search, self._source = search, search.source

    def holding(self, path: str, repository: str) -> str:
        """The library that a path which the source lacks is in, if any."""
        if self._source.why_left_out(path) is LeftOut.SUBMODULE:
            return path
        own_name = repository.rpartition("/")[2].lower()
        if found := next(
            (
                each
                for each in self._submodules
                if posixpath.basename(each).lower() in (own_name, *path.lower().split("/"))
            ),
            "",
        ):
            return found
        imported = self._imported.get(posixpath.basename(path).lower(), "")
        return imported or (path if _INSTALLED.search(path) else "")

    def named_in(self, words: str) -> str:
        """A library that these words name, or one of whose files they name."""
        return next((self._by_word[word] for word in map(str.lower, _NAME.findall(words)) if word in self._by_word), "")

    @property
    def any_left_out(self) -> bool:
        return bool(self._submodules or self._imported)

    def defined_outside(self, quote: str) -> str:
        """A name that the quote defines, and that the source uses and does not define, if it leaves libraries out."""
        names = _DEFINITION.findall(quote)[:1] if self.any_left_out and not self.defines(quote) else ()
        return next((name for name in names if self._search.files_with(name)), "")

    def defines(self, quote: str) -> bool:
        """The source defines the first name that the quote does, so the quote is about this source."""
        return any(
            name in _DEFINITION.findall(self._search.text(path).raw.text)
            for name in _DEFINITION.findall(quote)[:1]
            for path in self._search.files_with(name)[:_USING_FILES]
            if self._source.sizes[path] < _BUNDLE_LINE * len(self._search.text(path).lines)
        )

    @cached_property
    def _submodules(self) -> list[str]:
        return [name for name, why in self._source.left_out.items() if why is LeftOut.SUBMODULE and name]

    @cached_property
    def _imported(self) -> dict[str, str]:
        """What the code imports by a path, and the source has no file for. By the file's name in lower case."""
        readable = [path for path in self._source.sizes if is_code_file(path) and self._search.can_read(path)]
        paths = {
            each.decode(errors="replace")
            for path in readable[:_READ_FILES]
            for each in _IMPORT.findall(self._source.read(path))
        }
        outside = (path for path in sorted(paths) if "/" in path and not path.startswith(".") and is_code_file(path))
        return {posixpath.basename(path).lower(): path for path in outside if not self._search.named_like(path)}

    @cached_property
    def _by_word(self) -> dict[str, str]:
        names = {posixpath.basename(each): each for each in self._submodules}
        for path in self._imported.values():
            package, stem = path.partition("/")[0], posixpath.basename(path).partition(".")[0]
            names |= {package: package} | ({} if stem[1:].islower() else {stem: path})  # "Context" is a word too.
        words = {word.lower(): library for name, library in names.items() for word in _NAME.findall(name)}
        return {word: library for word, library in words.items() if word not in _COMMON}
