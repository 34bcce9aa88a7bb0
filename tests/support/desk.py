"""A project to test with: a source folder, runs that go through the real import, and short ways to decide."""

import json
import shutil

from findings.access import access_finding, with_case_relations
from findings.evidence.case import FindingCase
from findings.importing.import_report import import_report
from findings.importing.options import ImportOptions
from findings.models import Finding
from findings.publishing.actions.publish import publish
from findings.publishing.public_content import draft_content
from findings.triage.actions.promote import promote
from findings.triage.actions.reject import reject
from reviewapp import demo
from tests.verifier.readers.reading import read_saved
from verifier.readers import read_report
from verifier.sources import open_source
from verifier.vocabulary import FailedGate

VECTOR = "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:N/A:N"  # 7.5, high
ENTRY, SINK = "$cmd = $_GET['cmd'];", "system( $cmd );"


def php(at, lines=30):
    """A file of distinct lines, with these texts at these line numbers."""
    return "<?php\n" + "".join(at.get(number, f"$step_{number} = {number};") + "\n" for number in range(2, lines + 1))


def exhibit(quote=SINK, line=15, role="sink", path="app/run.php"):
    return {"role": role, "path": path, "start_line": line, "excerpt": quote}


def claim(*exhibits, **fields):
    """A discovery that stands alone in the desk's first source, unless other exhibits are given."""
    exhibits = exhibits or (exhibit(ENTRY, 5, "entrypoint"), exhibit())
    return {"id": "D1", "rule": "R1", "title": "A command is built from input", "severity": "high"} | {
        "exhibits": list(exhibits),
        **fields,
    }


def verdict(word, discovery="D1", **fields):
    """For a run file's `verifications`."""
    verdicts = [{"discovery": discovery, "verdict": word, **fields}]
    return [{"verifier": {"name": "sceptic", "model": "vendor/model-a"}, "verdicts": verdicts}]


def run_file(*claims, **fields):
    return json.dumps({"format": "proofdesk-run/1", "tool": {"name": "tiny"}, "discoveries": claims} | fields).encode()


class Desk:
    def __init__(self, cast, folder):
        self.cast, self.project, self.folder = cast, cast.project, folder
        self.write({"app/run.php": php({5: ENTRY, 15: SINK}), "app/other.php": php({}, 5), "index.php": "<?php\n"})

    def write(self, files):
        """None deletes a file."""
        for path, text in files.items():
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).unlink() if text is None else (self.folder / path).write_text(text)

    def scan(self, *claims, source=True, options=None, **fields):
        """Imports a run file with these discoveries and top-level fields."""
        report = read_saved("run.json", run_file(*claims, **fields))
        return import_report(
            self.project, report, open_source(self.folder) if source else None, options or ImportOptions()
        )

    def finding(self, *exhibits, verifications=(), **fields):
        """Imports one claim, and returns its finding."""
        self.scan(claim(*exhibits, **fields), verifications=verifications)
        return self.project.findings.latest("id")

    def many(self, number, **fields):
        """That many findings, one for each line of a file of their own."""
        self.write({"app/many.php": php({}, number + 1)})
        lines = range(2, number + 2)
        sinks = {line: exhibit(f"$step_{line} = {line};", line, path="app/many.php") for line in lines}
        self.scan(*(claim(sinks[line], id=f"D{line}", title=f"Flaw {line}", **fields) for line in lines), scope="many")
        return list(self.project.findings.filter(scope="many").order_by("id"))

    def load_demo(self):
        """The demo's findings by their ids in its run file, D1 to D6."""
        shutil.rmtree(self.folder)
        shutil.copytree(demo.FOLDER / "source", self.folder)
        import_report(self.project, read_report(demo.FOLDER / "run.json"), open_source(self.folder))
        return {finding.track.anchoring.discovery.ref: finding for finding in self.project.findings.all()}

    def case(self, finding):
        return FindingCase(access_finding(self.cast.owner, finding.pk)[1])

    def act(self, action, finding, by="reviewer", **arguments):
        """Calls an action with the finding's current version, and refreshes `finding`."""
        version = Finding.objects.get(pk=finding.pk).version
        event = action(finding.pk, by=getattr(self.cast, by), version=version, **arguments)
        finding.refresh_from_db()
        return event

    def promote(self, finding, by="reviewer"):
        return self.act(promote, finding, by, vector=VECTOR)

    def reject(self, finding, by="reviewer"):
        return self.act(reject, finding, by, gate=FailedGate.PROOF, reason="It is a constant.")

    def seen(self, finding):
        """The digest of what publishing it would make public."""
        return draft_content(FindingCase(with_case_relations(Finding.objects.all()).get(pk=finding.pk))).digest

    def approve(self, finding, by="approver", **arguments):
        """Publishes it as it stands, unless `seen` is given."""
        return self.act(publish, finding, by, **{"seen": self.seen(finding)} | arguments)

    def publish(self, finding, **arguments):
        """Promotes it as the reviewer, publishes it as the approver, and returns the publication."""
        self.promote(finding)
        self.approve(finding, **arguments)
        return finding.publications.latest("number")
