import json

from findings.importing.import_report import import_report
from findings.importing.options import ImportOptions
from findings.upkeep.audit import audit_project
from tests.support.desk import ENTRY, SINK, claim, exhibit, php
from tests.verifier.readers.reading import read_saved
from verifier.sources import open_source

FULL = ImportOptions(full=True)


def service(desk, name, sink=SINK):
    files = {f"{part}.php": f"<?php\n${part} = '{name}';\n" for part in ("index", "urls", "models", "app/other")}
    desk.write(files | {"app/run.php": php({2: f"$name = '{name}';", 5: ENTRY, 15: sink})})


def findings(desk):
    assert audit_project(desk.project) == []
    return list(desk.project.findings.order_by("id").values_list("scope", "state", "presence"))


def test_a_service_with_the_same_file_names_closes_and_inherits_nothing(desk):
    service(desk, "billing")
    desk.reject(desk.finding())
    service(desk, "blog")
    assert desk.scan(claim(), options=FULL).summary().new == 1
    service(desk, "blog", sink="safe();")
    desk.scan(options=FULL)
    service(desk, "billing")
    assert desk.scan(claim(title="Again"), options=FULL).summary().known == 1
    assert findings(desk) == [("", "rejected", "present"), (desk.folder.name, "open", "gone")]


def test_new_line_ends_in_every_file_make_no_other_tree(desk):
    service(desk, "billing")
    desk.reject(desk.finding())
    for path in desk.folder.rglob("*.php"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    desk.scan(claim())
    assert findings(desk) == [("", "rejected", "present")]


def test_a_named_scope_is_believed(desk):
    for name in ("billing", "blog"):
        service(desk, name)
        desk.scan(claim(), scope="api")
    assert findings(desk) == [("api", "open", "present")]


def test_full_does_not_cover_a_file_that_the_tools_own_list_leaves_out(desk):
    desk.scan(claim(exhibit()), tool={"name": "Bandit"})
    desk.write({"app/run.php": php({5: "$cmd = 'ls';", 15: SINK})})

    def bandit_read(path, options):
        run = {"tool": {"driver": {"name": "Bandit"}}, "results": []}
        run["properties"] = {"metrics": {"_totals": {"loc": 1}, f"./{path}": {"loc": 1}}}
        report = read_saved("scan.sarif", json.dumps({"version": "2.1.0", "runs": [run]}).encode())
        import_report(desk.project, report, open_source(desk.folder), options)
        return desk.project.findings.get().absences.get().reason

    assert bandit_read("index.php", FULL) == "unexamined"
    assert bandit_read("app/run.php", ImportOptions()) == "unproven"
    assert bandit_read("app/run.php", FULL) == "changed"
