"""The functions of the same file that some code calls, matched by name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from verifier.symbols.parsed_file import ParsedFile
from verifier.symbols.scopes import Scope
from verifier.symbols.statements import ByteRange

_DEPTH = 2
# A member need not be called, as it may be a property.
_CALL = re.compile(rb"(?:self|this|cls|static)(?:\.|->|::)(\w++)|(?<![\w$.>:])(\w++)\s*+\(")


class Callees:
    def __init__(self, file: ParsedFile) -> None:
        self._file = file
        self._by_name = defaultdict[bytes, list[Scope]](list)
        for scope in file.scopes:
            if scope.is_function and scope.own_name:
                self._by_name[scope.own_name.encode()].append(scope)
        self._inner: dict[Scope, list[Scope]] = {}

    def of(self, text: Iterable[ByteRange], caller: Scope) -> list[ByteRange]:
        """Those that it calls, and those that they call."""
        own, found = set(caller.chain), dict[Scope, None]()
        level = list(self._called(text, caller)) if self._by_name else []
        for _ in range(_DEPTH):
            fresh = dict.fromkeys(each for each in level if each not in found and each not in own)
            found |= fresh
            level = [inner for each in fresh for inner in self._called_by(each)]
        return [each.node.byte_range for each in found]

    def _called_by(self, function: Scope) -> list[Scope]:
        if function not in self._inner:
            self._inner[function] = list(dict.fromkeys(self._called([function.node.byte_range], function)))
        return self._inner[function]

    def _called(self, text: Iterable[ByteRange], caller: Scope) -> Iterator[Scope]:
        visible = caller.chain
        for call in (each for piece in text for each in _CALL.finditer(self._file.data, *piece)):
            yield from (each for each in self._by_name.get(call[1] or call[2], ()) if each.parent in visible)
