"""Calls that add to a variable from outside its own scope, such as `self.parts.append(x)`.

Only methods with the usual names count. Else each query on `self.connection` would feed every other one.
"""

import re
from collections import defaultdict

from verifier.symbols.parsed_file import ParsedFile, Variable
from verifier.symbols.statements import Statement

_ADDS = re.compile(
    rb"(?:\.|->)(?i:(?:append|extend|insert|prepend|unshift|push|add|put|set|update|merge|concat|splice|emplace|write)"
    rb"\w*)\s*\("
)
_ADDS_IN_PHP = re.compile(rb"array_(?:push|unshift|splice)\s*\(\s*")


def mutations_in(file: ParsedFile) -> dict[Variable, list[Statement]]:
    found = defaultdict[Variable, list[Statement]](list)
    calls = [(call.start(), 0) for call in _ADDS.finditer(file.data)]
    calls += [(call.start(), call.end()) for call in _ADDS_IN_PHP.finditer(file.data)]
    for offset, argument in calls:
        for each in file.statements_in(offset, offset + 1):
            if each.is_simple and not each.assigns:
                changed = argument or each.start
                for variable in file.variables_in([(changed, changed + 2)])[:1]:
                    found[variable].append(each)
    return dict(found)
