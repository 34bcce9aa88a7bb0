"""Tells the inbox which findings and unknowns have changed, inside the transaction that changes them."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.utils.module_loading import import_string

Listener = Callable[[Collection[int], Collection[int]], None]  # Takes the ids of findings, and of unknowns.

_listeners: list[str] = []
_gathered: ContextVar[tuple[set[int], set[int]] | None] = ContextVar("changed_work", default=None)


def register_listener(listener: str) -> None:
    """`listener` is the dotted name of a `Listener`."""
    _listeners.append(listener)


def work_changed(findings: Iterable[int] = (), unknowns: Iterable[int] = ()) -> None:
    with told_at_the_end():
        gathered = _gathered.get()
        assert gathered
        gathered[0].update(findings)
        gathered[1].update(unknowns)


@contextmanager
def told_at_the_end() -> Iterator[None]:
    """An action of several events is told once, after it has taken all its locks. So no half of it begins a turn."""
    if _gathered.get():
        yield
        return
    token = _gathered.set(gathered := (set[int](), set[int]()))
    try:
        yield
    finally:
        _gathered.reset(token)
    for name in _listeners if any(gathered) else ():
        listener: Listener = import_string(name)
        listener(*gathered)
