"""`@name` in a comment."""

import re
from typing import NamedTuple

from findings.access import project_members
from findings.models import Project

_CODE = re.compile(r"(?s)```.*?(?:```|\Z)|`[^`\n]*`")
_MENTION = re.compile(r"(?<![\w.@+/-])@(\w[\w.@+-]{0,149})")
_MOST_NAMES = 20


class Mentions(NamedTuple):
    ids: tuple[int, ...] = ()
    strangers: tuple[str, ...] = ()

    @property
    def remark(self) -> str:
        """For the event's summary, which its author is shown."""
        names = ", ".join(f"@{name}" for name in self.strangers)
        return f" (no member is called {names}, so nobody was told)" if names else ""


def mentions_in(text: str, project: Project) -> Mentions:
    """Not in code, where a decorator looks the same. Letter case, and a full stop after the name, do not matter."""
    named = list(dict.fromkeys(_MENTION.findall(_CODE.sub(" ", text))))[:_MOST_NAMES]
    members = {name.lower(): pk for name, pk in project_members(project).values_list("username", "pk")} if named else {}
    found = {name.rstrip(".-"): members.get(name.lower()) or members.get(name.lower().rstrip(".-")) for name in named}
    return Mentions(
        tuple(sorted({pk for pk in found.values() if pk})), tuple(name for name in found if not found[name])
    )
