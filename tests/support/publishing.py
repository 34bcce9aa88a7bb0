"""Short ways to edit, export and prove an advisory."""

import json

from click.testing import CliRunner
from msgspec.structs import replace

from findings.publishing.actions.edit_advisory import edit_advisory
from findings.publishing.advisory_text import advisory_text_of
from findings.publishing.exports.selection import ExportSelection
from reviewapp.cli import main
from reviewapp.exporting import export

LOW = "CVSS:3.1/AV:N/AC:H/PR:L/UI:N/S:U/C:L/I:N/A:N"  # 3.1
ALONE = {"not_alone": "It is a constant."}


def edit(desk, finding, by="reviewer", **fields):
    return desk.act(edit_advisory, finding, by, wording=replace(advisory_text_of(desk.case(finding)), **fields))


def exported(desk, name, **chosen):
    return "".join(export(ExportSelection(desk.project, **chosen), name))


def loaded(desk, name, **chosen):
    return json.loads(exported(desk, name, **chosen))


def publish_many(desk, number):
    return [desk.publish(finding, waivers=ALONE) for finding in desk.many(number)]


def check(desk, text, *flags):
    """`proofdesk check` on this text, against the desk's source."""
    file = desk.folder.parent / "export"
    file.write_bytes(text if isinstance(text, bytes) else text.encode())
    return CliRunner().invoke(main, ["check", str(file), "--source", str(desk.folder), *flags])


def checked_exhibits(desk, text):
    result = check(desk, text, "--json")
    assert result.exit_code in (0, 1), result.output
    return [exhibit for finding in json.loads(result.stdout)["findings"] for exhibit in finding["exhibits"]]
