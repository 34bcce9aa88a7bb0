"""Masks a file of credentials, in which any value may be a secret."""

import re

_NAME = re.compile(r"[ \t]*+(?:export )?\"?[A-Za-z_][\w.-]{0,60}+\"?[ \t]*+[=:][ \t]*+(?=[^\s=])|[ \t]*+")
_NO_VALUE = re.compile(r"[\s{}\[\],]*+|-----[A-Z ]+-----\s*+")


def credential_values(text: str) -> list[tuple[int, int]]:
    """All of each line but the name of its setting."""
    return [
        (name.end(), line.end())
        for line in re.finditer(r"[^\r\n]+", text)
        if not _NO_VALUE.fullmatch(line[0]) and (name := _NAME.match(text, *line.span()))
    ]
