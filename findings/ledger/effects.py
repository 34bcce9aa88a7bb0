"""What follows from an event, such as mail or a deadline. An effect commits with its event, and decides nothing."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from django.utils.module_loading import import_string

from findings.models import Event
from findings.vocabulary import Action

Effect = Callable[[Event], None]

_effects: defaultdict[str, list[str]] = defaultdict(list)


def register_effect(effect: str, actions: Iterable[Action]) -> None:
    """`effect` is the dotted name of an `Effect`. It is imported on first use, so that commands start quickly."""
    for action in actions:
        _effects[action].append(effect)


def has_effects(action: Action) -> bool:
    return bool(_effects.get(action))


def run_effects(event: Event) -> None:
    """In the order in which they were registered."""
    for name in _effects.get(event.action, ()):
        effect: Effect = import_string(name)
        effect(event)
