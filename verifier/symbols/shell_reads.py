"""The commands of a shell that set a variable without `=`, such as `read name`."""

import re
from collections.abc import Iterator

from verifier.symbols.statements import ByteRange

_LINE = re.compile(rb"(?m)^.*\b(?:read|readarray|mapfile|getopts|printf|for|select)[ \t].*")
_STRING_OR_COMMENT = re.compile(rb""""(?>(?:[^"\\]|\\.)*)"|'[^']*+'|(?<!\S)#.*""")
_COMMAND = re.compile(
    rb"""(?x) (?:^|[;|&({]) \s*+ (?>(?:(?:if|elif|while|until|then|else|do|!|\w+=[^\s;|&({]*+) \s++)*) (?:
    (?:read|readarray|mapfile) \s ([^;|&<>)}]*) | (?:for|select) \s+ (\w+) (?=\s+in\b|\s*;|\s*$)
    | (?:printf\s+-v|getopts\s+\S+) \s+ (\w+) )"""
)
_OPTION = re.compile(rb"(?<!\S)-(?:[rse]*[dinNpu]\s+\S+|t\s+[\d$\"]\S*|\S+)")  # With its value, if that is no name.


def shell_reads(data: bytes) -> Iterator[tuple[bytes, ByteRange]]:
    """Each name that is set, with its line."""
    for line in _LINE.finditer(data):
        code = _STRING_OR_COMMENT.sub(b'""', line[0])
        for found in _COMMAND.finditer(code):
            for name in _OPTION.sub(b"", b"".join(found.groups(b""))).split():
                yield name, line.span()
