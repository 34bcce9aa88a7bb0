"""How each family of languages writes comments and strings and ends a statement: all that `code_tokens` needs."""

import posixpath
import re
from dataclasses import dataclass
from functools import cached_property

_HASH, _SLASHES, _DASHES = r"#[^\n]*", r"//[^\n]*", r"--[^\n]*"
_BLOCK, _MARKUP = r"/\*.*?(?:\*/|\Z)", r"<!--.*?(?:-->|\Z)"
_AFTER_SPACE = r"(?<!\S)"
# A plain string ends on its line, so that a stray apostrophe misleads for one line only.
_QUOTED = r""""(?>(?:[^"\\\n]++|\\.)*)"|'(?>(?:[^'\\\n]++|\\.)*)'"""
_TRIPLE = r'"""(?>(?:[^"\\]++|\\.|"(?!""))*)"{0,3}' + r"|'''(?>(?:[^'\\]++|\\.|'(?!''))*)'{0,3}"
_BACKTICKS = r"`(?>(?:[^`\\]++|\\.)*)`"
_PHP_TEXT = r"(?:\?>|\A(?!<\?)(?=.*<\?)).*?(?:<\?(?:php|=)?|\Z)|<\?php"
_NUMBER = r"\d\w*+\.?\w*+|\.\d\w*+"


@dataclass(frozen=True)
class Syntax:
    comments: tuple[str, ...] = ()
    strings: tuple[str, ...] = (_QUOTED,)
    word: str = r"[\w$]++"
    braces: bool = False  # Braces make blocks. Elsewhere indentation does.
    semicolons: bool = False  # Only a semicolon ends a statement, never a line break.
    expands: tuple[str, ...] = ()  # With one of these in a string, double quotes mean something else than single ones.

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Finds each comment, string, word, sign and line break. An escaped quote starts no string."""
        kinds = [*self.comments, *self.strings, self.word, r"[=!<>]=++|=>|\\.|[^ \t]"]
        return re.compile(rf"[ \t]*+({'|'.join(kinds)}|\Z)", re.DOTALL)

    @cached_property
    def comment(self) -> re.Pattern[str]:
        return re.compile("|".join(self.comments) or "(?!)", re.DOTALL)


PLAIN = Syntax(strings=())  # Sets nothing aside but spacing.
PYTHON = Syntax((_HASH,), (_TRIPLE, _QUOTED), rf"[^\W\d]\w*+|{_NUMBER}")
PHP = Syntax(
    (r"(?://|#(?!\[))(?>(?:[^\n?]++|\?(?!>))*)", _BLOCK),
    (_PHP_TEXT, _QUOTED),
    braces=True,
    semicolons=True,
    expands=("$", "\\"),
)
_C = Syntax((_SLASHES, _BLOCK), (_TRIPLE, _QUOTED), braces=True, semicolons=True)
_SCRIPT = Syntax((_SLASHES, _BLOCK), (_QUOTED, _BACKTICKS), braces=True)
_JVM = Syntax((_SLASHES, _BLOCK), (_TRIPLE, _QUOTED), braces=True, expands=("$",))
_HASHED = Syntax((_AFTER_SPACE + _HASH,), expands=("$", "#{", "\\"))
# In a shell, `rm /tmp /x` is not `rm /tmp/x`.
_SHELL = Syntax(_HASHED.comments, word=r"""[^\s"'\\;()]++""", expands=("$", "`"))
_SQL = Syntax((_DASHES, _BLOCK))
_OTHER = Syntax((_AFTER_SPACE + _HASH, _AFTER_SPACE + _SLASHES, _AFTER_SPACE + _BLOCK, _MARKUP), expands=("$",))

_BY_EXTENSION = {
    f".{extension}": syntax
    for syntax, extensions in (
        (PYTHON, "py pyi pyw bzl"),
        (PHP, "php phtml inc"),
        (_C, "c h cc cpp cxx hh hpp cs java rs sol dart m mm"),
        (_SCRIPT, "js jsx mjs cjs ts tsx mts cts go"),
        (_JVM, "kt kts scala groovy gradle swift"),
        (_HASHED, "rb pl pm r ex exs yml yaml toml"),
        (_SHELL, "sh bash zsh"),
        (_SQL, "sql lua"),
    )
    for extension in extensions.split()
}
_KINDS = {
    f".{extension}": f".{kind.split()[0]}"
    for kind in (
        "py pyi pyw",
        "php phtml inc",
        "c h cc cpp cxx hh hpp m mm",
        "js jsx mjs cjs ts tsx mts cts vue svelte",
        "kt kts",
        "pl pm",
        "ex exs",
        "yml yaml",
        "sh bash zsh",
        "html htm",
    )
    for extension in kind.split()
}


def syntax_of(path: str) -> Syntax:
    return _BY_EXTENSION.get(posixpath.splitext(path)[1].lower(), _OTHER)


def kind_of(path: str) -> str:
    """The same for files between which code can move: one extension, or those of one language, as `.js` and `.ts`."""
    extension = posixpath.splitext(path)[1].lower()
    return _KINDS.get(extension, extension)
