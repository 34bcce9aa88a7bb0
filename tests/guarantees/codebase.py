"""A small Python project whose flaws are known, and a scanner for it. The edits say what is true of each flaw."""

from dataclasses import dataclass

from tests.support.desk import claim, exhibit

FILES = ("app/orders.py", "app/users.py")
SECRET = "blue-heron-deploy-7"  # No pattern finds it, so only a purge masks it.


@dataclass
class Flaw:
    number: int
    fixed: bool = False
    silenced: bool = False  # By a comment, so that the scanner leaves it out.
    reformatted: bool = False
    title: str = ""

    @property
    def path(self):
        return FILES[self.number % len(FILES)]

    @property
    def rule(self):
        return f"R{self.number}"

    def lines(self):
        """The function, whose second line is the entry point, and whose sink begins on the fourth."""
        name, quote = f"order_{self.number}", '"' if self.reformatted else "'"
        arguments = f"{name}, {{{quote}limit{quote}: {self.number}}}"
        call = "parse_number" if self.fixed else "eval"
        sink = [f"    return {call}({arguments})"]
        if self.reformatted:
            sink = [f"    return {call}(", f"        {arguments},", "    )"]
        sink[0] += "  # nosec" if self.silenced else ""
        head = [f"def handle_{self.number}(request):", f"    {name} = request.args[{quote}{name}{quote}]"]
        return [*head, f"    connect({quote}{SECRET}{quote}, {self.number})", *sink]


class Codebase:
    def __init__(self, desk, flaws=4):
        self.desk, self.flaws, self.padding = desk, [Flaw(number) for number in range(flaws)], 0

    def scan(self, *, status="completed", unparsed=None):
        """Writes the files and imports the scanner's report. It reports nothing in the file that it cannot parse."""
        files, claims = {path: ["import app"] + ["# A comment."] * self.padding for path in FILES}, []
        for flaw in self.flaws:
            lines, start = flaw.lines(), len(files[flaw.path]) + 2
            files[flaw.path] += ["", *lines]
            if status == "completed" and not (flaw.fixed or flaw.silenced or flaw.path == unparsed):
                entry = exhibit(lines[1], start + 1, "entrypoint", flaw.path)
                sink = exhibit("\n".join(lines[3:]), start + 3, "sink", flaw.path)
                title = flaw.title or f"Flaw {flaw.number}"
                claims.append(claim(entry, sink, id=f"D{flaw.number}", rule=flaw.rule, title=title))
        self.desk.write({path: "\n".join(lines) + "\n" for path, lines in files.items()})
        examined = [{"path": path} for path in FILES if path != unparsed]
        gaps = [{"path": unparsed, "kind": "failed"}] if unparsed else []
        return self.desk.scan(*claims, status=status, files=examined, gaps=gaps)
