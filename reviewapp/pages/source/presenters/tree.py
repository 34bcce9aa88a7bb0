"""Folders of a sorted list of paths. A folder costs what it holds directly, whatever lies below it."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

MAX_ENTRIES = 500


class Entry(NamedTuple):
    name: str
    path: str  # A folder's ends with a slash.
    inside: "Folder | None" = None  # Of a folder that is shown open.

    @property
    def is_folder(self) -> bool:
        return self.path.endswith("/")


class Folder(NamedTuple):
    entries: list[Entry]
    has_more: bool


def folder_of(paths: Sequence[str], folder: str, opened_to: str = "") -> Folder:
    """`folder` is empty for the root. The folders on the way to the path `opened_to` are open."""
    found, position = list[str](), bisect_left(paths, folder)
    while position < len(paths) and paths[position].startswith(folder) and len(found) <= MAX_ENTRIES:
        found.append(path := _next_step(folder, paths[position]))
        # "0" sorts right after "/".
        position = bisect_left(paths, path[:-1] + "0", position) if path.endswith("/") else position + 1
    shown = found[:MAX_ENTRIES]
    wanted = _next_step(folder, opened_to) if opened_to.startswith(folder) and opened_to != folder else ""
    if wanted and len(found) > MAX_ENTRIES and wanted not in shown:
        shown.append(wanted)
    entries = [
        Entry(
            path[len(folder) :].rstrip("/"),
            path,
            folder_of(paths, path, opened_to) if path == wanted and path.endswith("/") else None,
        )
        for path in shown
    ]
    return Folder(sorted(entries, key=lambda each: (not each.is_folder, each.name.lower())), len(found) > MAX_ENTRIES)


def crumbs_of(path: str) -> list[Entry]:
    """The folders above it, and then itself."""
    crumbs, folder = [], ""
    while folder != path and (not folder or folder.endswith("/")):
        step = _next_step(folder, path)
        crumbs.append(Entry(step[len(folder) :].rstrip("/"), step))
        folder = step
    return crumbs


def _next_step(folder: str, path: str) -> str:
    return path[: path.find("/", len(folder)) + 1 or None]
