"""The first guarantee, for unknowns: none closes without an answer to that very question, and no answer is erased."""

from findings.models import Run
from findings.models.runtime import RuntimeResult
from findings.models.unknowns import UnknownEvent
from findings.source.file_lists import files_of
from tests.guarantees.guarantee import Guarantee

ANSWERING = {"unknown-answer", "unknown-result", "unknowns-bulk", "decide-answer"}
REOPENING = {"unknown-reopen", "unknowns-bulk", "unknown-resolve", "write-probes", "decide-undo", "set-run-aside"}


def last_answer(unknown):
    return UnknownEvent.objects.filter(unknown=unknown.id, step="answer").order_by("id").last()


def changed_files(answer, run):
    pinned = {file.path: file.sha256 for file in files_of(run.source)}
    changed = [file["path"] for file in answer.data.get("files", []) if pinned.get(file["path"]) != file["sha256"]]
    return changed + [path for path in answer.data.get("missing", []) if path in pinned]


class NothingAnsweredWithoutProof(Guarantee):
    def __init__(self, world):
        super().__init__(world)
        self.before = world.unknowns()
        self.settled_by_rerun = {}  # By unknown: the text of the file that the model read.

    def check(self):
        before, now, scan = self.before, self.world.unknowns(), self.world.scan
        self.before = now
        for new in now.values():
            if new.id not in before:
                assert new.state == "open", f"unknown {new.id} is new, and already {new.state}"
            elif (old := before[new.id]) != new:
                self.check_a_closed_one(old, new) if old.state != "open" else self.check_an_open_one(old, new)
            if new.id in before and before[new.id].state != new.state:
                assert UnknownEvent._meta.db_table in self.world.written, f"unknown {new.id}'s history has a gap"
        if scan and scan.examined:
            lost = scan.questions - {each.assertion for each in now.values()}
            assert not lost, f"the run's questions {lost} are no unknowns"
        if scan and Run._meta.db_table in self.world.written:
            self.check_the_answers_that_stand(now, self.world.project.runs.latest("id"))

    def check_the_answers_that_stand(self, now, run):
        if not (run.sets_presence and run.source):
            return
        for each in now.values():
            answer = each.state == "answered" and last_answer(each)
            if answer and answer.reason == each.answer:
                same = Run.objects.filter(pk=answer.data["run"], tool=run.tool, scope=run.scope, branch="")
                assert not (same and changed_files(answer, run)), f"unknown {each.id} is answered, and its file changed"

    @property
    def route(self):
        return self.world.accepted and self.world.accepted.route.url_name

    def check_an_open_one(self, old, new):
        name, form, scan = f"unknown {old.id}, “{old.assertion}”,", self.world.accepted, self.world.scan
        if new.state == "answered" and self.route == "set-run-aside":
            assert new.answer == last_answer(new).reason, f"{name} got back an answer that nobody gave"
        elif new.state == "answered":
            assert self.route in ANSWERING, f"{name} was closed without an answer"
            assert old.assertion in self.world.masked(form.page_text), (
                f"{name} was closed by an answer to another question"
            )
            if new.type == "needs_runtime_test":
                assert RuntimeResult._meta.db_table in self.world.written, (
                    f"{name} is a test, and done without a result"
                )
                assert self.route != "unknowns-bulk", f"{name} is a test, and was answered in bulk"
            else:
                assert any(word in new.answer for word in form.words.values()), (
                    f"{name} lacks the answer that was given"
                )
                rests_on = {file["path"] for file in last_answer(new).data["files"]}
                assert rests_on >= set(form.values.get("paths", "").split()), f"{name} lacks a file that was named"
        elif new.state != "open" and self.route != "decide-undo":
            assert scan, f"{name} was closed without an answer"
            assert scan.is_complete, f"{name} was closed by a run that is not complete"
            assert old.assertion not in scan.questions, f"{name} was closed by a run that still asks it"
            assert old.finding or old.path in scan.examined, f"{name} was closed by a run with no answer for its file"
            self.settled_by_rerun[old.id] = old.id == scan.reruns and scan.files[old.path]

    def check_a_closed_one(self, old, new):
        name = f"unknown {old.id}, “{old.assertion}”,"
        if old.state == "superseded" and new.state == "open" and (scan := self.world.scan):
            read = self.settled_by_rerun.pop(old.id, None)
            assert not read or read != scan.files.get(old.path), f"{name} was settled, and its file is the same"
        if self.world.masks_changed or old.state != "answered":
            return
        assert new.assertion == old.assertion, f"{name} was answered, and the answer went to another question"
        if new.state != old.state and self.route not in REOPENING:
            run = UnknownEvent.objects.filter(unknown=old.id).latest("id").run
            assert run and run.sets_presence, f"{name} was answered, and nobody reopened it"
            assert changed_files(last_answer(old), run), f"{name} was reopened, and its files are the same"
        if new.answer != old.answer and old.type != "needs_runtime_test":
            kept = UnknownEvent.objects.filter(unknown=old.id, reason=old.answer)
            assert kept.exists(), f"the answer of {name} was erased"
