"""Known findings that count as new, files that a tool could not read, and results that a branch suppresses."""

import json
from itertools import count

import pytest

from findings.access import access_project
from findings.importing.actions.set_run_aside import set_run_aside
from findings.importing.ci_builds import import_build
from findings.importing.import_report import import_report
from findings.importing.options import ImportOptions
from findings.importing.setting_aside.plan import plan_setting_aside
from findings.merging.actions.merge import merge
from findings.publishing.actions.retract import retract
from findings.triage.actions.downgrade import downgrade
from findings.triage.actions.strike_exhibit import strike
from findings.upkeep.audit import audit_project
from tests.support.desk import ENTRY, SINK, claim, exhibit, php, run_file
from tests.support.markup import unwrapped
from tests.verifier.readers.reading import read_saved
from verifier.sources import open_source
from verifier.vocabulary import Severity

pytestmark = pytest.mark.slow

CONSTANT = "$cmd = 'ls';"
FLAW = claim(exhibit())


@pytest.fixture
def build(desk):
    attempts = count()
    feed(desk, CONSTANT)

    def run(*claims, branch="", tool=(), **fields):
        data = run_file(*claims, tool={"name": "tiny", "version": str(next(attempts)), **dict(tool)}, **fields)
        report, options = read_saved("run.json", data), ImportOptions(branch=branch)
        return import_build(desk.project, report, open_source(desk.folder), options, lambda *_: None, Severity.HIGH)

    yield run
    assert audit_project(desk.project) == []


def feed(desk, line):
    desk.write({"app/run.php": php({5: line, 15: SINK})})


def states(desk):
    return list(desk.project.findings.order_by("id").values_list("branch", "state"))


@pytest.mark.parametrize("tool", [{}, {"model": "vendor/model-a"}], ids=["scanner", "model"])
def test_a_branch_that_feeds_a_rejected_sink_fails_and_its_merge_reopens_the_finding(desk, build, tool):
    build(FLAW, tool=tool)
    desk.reject(desk.project.findings.get())
    feed(desk, ENTRY)
    assert [build(FLAW, branch="topic", tool=tool).failing for _ in range(2)] == [1, 1]
    assert states(desk) == [("", "rejected"), ("topic", "open")]
    desk.write({"app/run.php": php({5: CONSTANT, 15: SINK, 28: "other();"})})
    assert (build(FLAW, tool=tool).known, build(FLAW, branch="unrelated", tool=tool).failing) == (1, 0)
    feed(desk, ENTRY)
    assert [build(FLAW, tool=tool).failing for _ in range(2)] == [1, 1]
    assert states(desk) == [("", "open"), ("topic", "open")]


def test_a_variant_shows_the_change_and_its_rejection_holds_until_the_branch_changes_it_again(desk, build, signed_in):
    build(FLAW)
    feed(desk, "$cmd = 'pwd';")
    run = build(FLAW, branch="topic").run
    original, variant = desk.project.findings.order_by("id")
    client = signed_in("viewer")
    page = unwrapped(client.get(f"/findings/{variant.pk}/"))
    assert f"feeds the sink has changed, compared with #{original.pk}" in page
    assert f"The branch changes #{original.pk}" in client.get(f"/p/shop/runs/{run}/").text
    assert (original.events.count(), original.absences.count()) == (0, 0)
    desk.reject(variant)
    assert build(FLAW, branch="topic").failing == 0
    feed(desk, ENTRY)
    assert build(FLAW, branch="topic").failing == 1
    feed(desk, CONSTANT)
    assert build(FLAW, branch="topic").failing == 0


def test_a_run_that_made_a_variant_can_be_set_aside_and_imported_again(desk, build):
    build(FLAW)
    feed(desk, ENTRY)
    run = desk.project.runs.get(pk=build(FLAW, branch="topic").run)
    set_run_aside(access_project(desk.cast.owner, "shop"), run, reason="Wrong.", seen=plan_setting_aside(run).digest)
    assert (build(FLAW, branch="topic").failing, desk.project.findings.count()) == (1, 2)


@pytest.mark.parametrize("branch", ["", "topic"])
@pytest.mark.parametrize("decision", ["reject", "downgrade"])
def test_a_decision_on_the_finding_that_a_merge_kept_does_not_clear_changed_code(desk, build, branch, decision):
    build(FLAW, tool={"name": "other"})
    build(FLAW)
    kept, merged = desk.project.findings.order_by("id")
    desk.act(merge, merged, other=kept.pk)
    if decision == "reject":
        desk.reject(kept)
    else:
        desk.act(downgrade, kept, severity=Severity.LOW, reason="A constant.")
    assert build(FLAW).failing == 0
    feed(desk, ENTRY)
    assert build(FLAW, branch=branch).failing == 1


@pytest.mark.parametrize("branch", ["", "topic"])
@pytest.mark.parametrize("decision", ["none", "reject", "downgrade"])
def test_a_low_finding_that_comes_back_as_critical_is_new(desk, build, branch, decision):
    build(FLAW | {"severity": "low"})
    finding = desk.project.findings.get()
    if decision == "reject":
        desk.reject(finding)
    elif decision == "downgrade":
        desk.act(downgrade, finding, severity=Severity.INFO, reason="Harmless.")
    for _ in range(2):
        (failing,) = build(FLAW | {"severity": "critical"}, branch=branch).failing_findings
        assert failing.severity == "critical"
        assert failing.change.startswith("raised its severity from low to critical")
    desk.reject(desk.project.findings.get(pk=failing.id))
    assert build(FLAW | {"severity": "critical"}, branch=branch).failing == 0


def test_a_retraction_does_not_clear_changed_code(desk, build):
    whole = claim(exhibit("$step_2 = 2;", 2, "entrypoint"), exhibit())
    build(whole)
    finding = desk.project.findings.get()
    desk.publish(finding)
    desk.act(retract, finding, "approver", reason="It is a constant.")
    feed(desk, ENTRY)
    assert build(whole).failing == 1


def test_a_severity_that_returns_to_the_one_that_was_rejected_reopens_nothing(desk, build):
    build(FLAW)
    desk.reject(desk.project.findings.get())
    build(FLAW | {"severity": "low"})
    assert (build(FLAW).failing, states(desk)) == (0, [("", "rejected")])


def test_an_unread_file_fails_the_build_that_adds_or_changes_it_and_its_retry(desk, build):
    def unread(**options):
        return build(gaps=[{"path": "lib/old.py", "kind": "failed"}], **options).unread_files

    build()
    desk.write({"lib/old.py": "print 1\n"})
    assert [unread(branch="topic"), unread(), unread()] == [["lib/old.py"]] * 3
    desk.write({"lib/next.py": "pass\n"})
    build(status="failed")
    assert [unread(), unread(branch="topic")] == [[], []]
    desk.write({"lib/old.py": "print 2\n"})
    assert [unread(branch="topic"), unread()] == [["lib/old.py"]] * 2


def test_only_the_suppressions_that_a_branch_adds_are_named(build, signed_in):
    def result(line, **fields):
        return claim(exhibit(f"$step_{line} = {line};", line), id=f"D{line}", title=f"Line {line}", **fields)

    build(result(20, suppressed=True), result(22))
    summary = build(*(result(line, suppressed=True) for line in (20, 22, 24)), branch="topic")
    assert (summary.failing, [each.title for each in summary.suppressed_findings]) == (0, ["Line 22", "Line 24"])
    page = signed_in("viewer").get(f"/p/shop/runs/{summary.run}/")
    assert [each.title for each in page.context["suppressed"]] == ["Line 22", "Line 24"]
    assert "Suppressed on this branch" in page.text


def test_a_branch_that_feeds_a_sink_and_silences_the_tool_is_named(desk, build, signed_in):
    build(FLAW)
    desk.reject(finding := desk.project.findings.get())
    desk.write({"app/run.php": php({5: ENTRY, 15: f"{SINK} // nosemgrep"})})
    for _ in range(2):
        result = build(branch="topic")
        assert [each.id for each in result.suppressed_findings] == [finding.pk]
    assert "Suppressed on this branch" in signed_in("viewer").get(f"/p/shop/runs/{result.run}/").text
    build()
    assert not build(branch="later").suppressed


@pytest.mark.parametrize(
    ("path", "before", "added"),
    [
        ("a.py", "class A:\n  def run(self):\n    pass\n    os.system(self.parts)\n", "self.parts.append(request.q)"),
        ("a.py", "PARTS = []\ndef run():\n    pass\n    os.system(PARTS)\n", "PARTS.extend(request.q)"),
        ("a.js", "class A {\n  run() {\n    pass\n    exec(this.parts)\n}}\n", "this.parts.push(req.q)"),
        ("a.php", "<?php class A {\n  function r() {\n    pass;\n    exec($this->p);\n}}", "array_push($this->p, $q)"),
    ],
)
def test_a_call_that_adds_to_a_member_or_a_files_list_fails_the_build(desk, build, path, before, added):
    flaw = claim(exhibit(before.split("\n")[3], 4, path=path))
    desk.write({path: before})
    build(flaw)
    desk.reject(desk.project.findings.get())
    desk.write({path: before.replace("pass", "count(1)", 1)})
    assert build(flaw).failing == 0
    desk.write({path: before.replace("pass", added, 1)})
    assert build(flaw).failing == 1


@pytest.mark.parametrize("branch", ["", "topic"])
def test_a_sink_that_a_person_struck_still_fails_the_build_when_it_is_fed(desk, build, branch):
    build(FLAW)
    finding = desk.project.findings.get()
    desk.act(strike, finding, key=desk.case(finding).exhibits[0].key)
    desk.reject(finding)
    feed(desk, ENTRY)
    assert build(FLAW, branch=branch).failing == 1


def test_a_new_flaw_that_bandit_leaves_out_for_a_comment_is_named(desk):
    def warnings(silenced, branch=""):
        metrics = {"_totals": {"loc": 9}, "app/run.php": {"nosec": 1}, "index.php": {"skipped_tests": silenced}}
        run = {"tool": {"driver": {"name": "Bandit"}}, "results": [], "properties": {"metrics": metrics}}
        report = read_saved("scan.sarif", json.dumps({"version": "2.1.0", "runs": [run]}).encode())
        return import_report(desk.project, report, open_source(desk.folder), ImportOptions(branch=branch)).warnings

    assert warnings(0) == []
    assert warnings(1, "topic") == ["a new comment in index.php suppresses a result, which the report leaves out"]


HANDLER = """def clean(value):
    return shlex.quote(value)
class Run(View):
    permission_classes = [IsAdminUser]
    def get(self, request):
        if request.remote_addr != '127.0.0.1':
            return None
        if not ENABLED:
            raise Off
        os.system(clean(request.args['cmd']))
ENABLED = False
def unrelated():
    return 1
"""


@pytest.mark.parametrize(
    ("old", "new", "failing"),
    [
        ("shlex.quote(value)", "value", 1),
        ("IsAdminUser", "AllowAny", 1),
        ("return None", "print('Remote')", 1),
        ("ENABLED = False", "ENABLED = True", 1),
        ("return 1", "return 2", 0),
        ("return None", "return 'No.'", 0),
    ],
)
def test_a_changed_helper_or_a_lost_check_in_the_same_file_fails_the_build(desk, build, old, new, failing):
    flaw = claim(exhibit("os.system(clean(request.args['cmd']))", 10, path="run.py"))
    desk.write({"run.py": HANDLER})
    build(flaw)
    desk.reject(desk.project.findings.get())
    desk.write({"run.py": HANDLER.replace(old, new)})
    assert build(flaw).failing == failing


@pytest.mark.parametrize(
    ("path", "check", "rest"),
    [
        ("a.js", "app.use(requireAdmin);", "app.get('/', (req) => {\n  exec(req.query.cmd);\n});"),
        ("a.sh", '[ "$(id -u)" = 0 ] || exit 1', 'echo start\neval "$1"\necho done'),
    ],
)
def test_lost_middleware_and_a_lost_check_in_a_script_fail_the_build(desk, build, path, check, rest):
    flaw = claim(exhibit(rest.split("\n")[1], 3, path=path))
    desk.write({path: f"{check}\n{rest}\n"})
    build(flaw)
    desk.reject(desk.project.findings.get())
    desk.write({path: f"\n{rest}\n"})
    assert build(flaw).failing == 1


FLASK = """def admin(view):
    def wrapper():
        abort(403)
    return wrapper
def only_local():
    raise Remote
def clean(value):
    return quote(value)
@app.before_request
def gate():
    abort(401)
@admin
def run():
    only_local()
    os.system(clean(request.args['cmd']))
"""
EXPRESS = """function requireAdmin(req, res) { res.sendStatus(403); }
app.use('/static', serve('public'));
app.use(requireAdmin);
app.get('/', (req) => {
  exec(req.query.cmd);
});
"""


@pytest.mark.parametrize(
    ("old", "new", "failing"),
    [
        ("abort(403)", "pass", 1),
        ("abort(401)", "pass", 1),
        ("@app.before_request\n", "", 1),
        ("    only_local()\n", "", 1),
        ("    return quote", '    """Quotes it."""\n    logging.debug(value)\n    return quote', 0),
        ("    only_local()\n", "    only_local(  # Not gate(), which would raise.\n    )\n", 0),
        ("res.sendStatus(403);", "", 1),
        ("app.use(requireAdmin);\n", "", 1),
        ("'public'", "'assets'", 0),
    ],
)
def test_a_check_that_the_file_sets_up_elsewhere_counts_with_its_code(desk, build, old, new, failing):
    path, code, sink = ("a.py", FLASK, "os.system(clean(") if old in FLASK else ("a.js", EXPRESS, "exec(req.query.cmd)")
    flaw = claim(exhibit(sink, 1, path=path))
    desk.write({path: code})
    build(flaw)
    desk.reject(desk.project.findings.get())
    desk.write({path: code.replace(old, new) + "app.use(requireAdmin);\n" * (path == "a.js")})
    assert build(flaw).failing == failing
