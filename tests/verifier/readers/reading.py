"""Small steps that the readers' tests share."""

import io
import json
import shutil
import tempfile
import zipfile
from pathlib import Path

from verifier.readers import read_report

SAMPLES = Path(__file__).parent / "samples"


def sample(name):
    return json.loads((SAMPLES / name).read_text())


def read_saved(name, data):
    """Reads these bytes as a report file of that name."""
    with tempfile.NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        return read_report(Path(file.name), name=name)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def run_of(value):
    """The one run of a path, of text or of a JSON value."""
    if isinstance(value, Path):
        (run,) = read_report(value).runs
    else:
        (run,) = read_saved("report", (value if isinstance(value, str) else json.dumps(value)).encode()).runs
    return run


def edited(tmp_path, folder, files):
    """A copy of a sample folder. Each file is given a new JSON value or text, or removed by None."""
    copy = Path(shutil.copytree(SAMPLES / folder, tmp_path / folder))
    for name, value in files.items():
        if value is None:
            (copy / name).unlink()
        else:
            (copy / name).write_text(value if isinstance(value, str) else json.dumps(value))
    return copy


def places(discovery):
    return [(exhibit.role, exhibit.path, str(exhibit.lines or ""), exhibit.quote) for exhibit in discovery.exhibits]


def verdicts(run):
    return {opinion.discovery: opinion.verdict for answer in run.verifications for opinion in answer.opinions}
