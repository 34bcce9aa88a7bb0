"""Builds sources and claims in memory."""

from verifier.checking import check_run
from verifier.report import Discovery, Exhibit, Lines, Run, Tool
from verifier.sources import Source, SourceKind
from verifier.vocabulary import Role, RunStatus


class Files(Source):
    kind = SourceKind.FOLDER

    def __init__(self, files):
        super().__init__("", "tree")
        self.files = {path: data.encode() if isinstance(data, str) else data for path, data in files.items()}

    def _list(self):
        return {path: len(data) for path, data in self.files.items()}

    def _chunks(self, path):
        yield self.files[path]


def sink(quote="", line=None, path="a.py", end=None, **more):
    return Exhibit(Role.SINK, path, Lines(line, end or line) if line else None, quote, **more)


def claim(*exhibits, title="Code injection", rule="eval", id="", **more):
    return Discovery(id=id or f"{title}{exhibits}", title=title, rule=rule, exhibits=exhibits, **more)


def run_of(*claims, tool="scanner", status=RunStatus.COMPLETED, **more):
    return Run(tool=Tool(tool), format="test", status=status, discoveries=claims, **more)


def check(files, *claims, **more):
    return check_run(run_of(*claims, **more), None if files is None else Files(files), b"key")


def place(files, exhibit):
    return check(files, claim(exhibit)).findings[0].exhibits[0]


def numbered(count, at=None):
    """A file of distinct lines, but for those given by number."""
    return "".join((at or {}).get(number, f"step_{number}()") + "\n" for number in range(1, count + 1))
