import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reviewapp
from verifier.errors import BadInput
from verifier.probes.freezing import freezing_faults
from verifier.probes.probe import Probe
from verifier.probes.probe_file import ProbeFile, read_probe_file, read_probes, write_probe_file
from verifier.probes.vocabulary import ProbeKind


def read(*items):
    return read_probes("p.json", json.dumps({"probes": items}).encode())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(encoding):
    text = '{"probes": [\r\n{"path": "/", "reproduced_if": "café"}]}\r\n'
    assert read_probes("p.json", text.encode(encoding)) == ProbeFile((Probe(number=1, path="/", reproduced_if="café"),))


def test_values_are_read_as_people_type_them():
    item = {"probe": "2", "kind": "Must-Be-Allowed", "method": "post", "path": "/", "held_if": "no", "body": {"a": 1}}
    assert read(item).probes == (
        Probe(number=2, kind=ProbeKind.MUST_BE_ALLOWED, method="POST", path="/", held_if=("no",), body='{"a": 1}'),
    )


def test_an_object_is_a_form_where_the_content_type_says_so():
    headers = {"content-type": "application/x-www-form-urlencoded"}
    assert read({"path": "/", "headers": headers, "body": {"a": "b c", "n": "${N}"}}).probes[0].body == "a=b+c&n=${N}"


def test_a_misspelt_field_is_pointed_out():
    assert read({"path": "/", "reproduce_if": "CANARY"}).warnings == (
        "p.json: probe 1 has the unknown field 'reproduce_if'; ignored",
        "p.json: probe 1 has no reproduced_if, so it can never be reproduced",
    )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("", "is empty"),
        ("probes:", "is not JSON"),
        ('{"probes": [', "is cut off"),
        ('{"probes": []}', "holds no probes"),
        ("```json\n[]\n```", "code fence"),
        ("[7]", "is not an object"),
        ("[{}]", "needs either a path"),
        ('[{"path": "/", "probe": "one"}]', "whole number"),
        ('[{"path": "/", "probe": 1.5}]', "whole number"),
        ('[{"path": "/", "probe": 0}]', "numbered from 1"),
        ('[{"path": "/"}, {"path": "/", "probe": 1}]', "the number 1"),
        ('[{"path": "/", "kind": "other"}]', "none of claim"),
        ('[{"path": "/", "headers": ["a"]}]', "an object in headers"),
        ('[{"path": "/", "headers": {"a b": "c"}}]', "header whose name"),
        ('[{"path": "/", "reproduced_if": ["a"]}]', "text in reproduced_if"),
        ('[{"path": "/", "body": "\\u0000"}]', "NUL"),
        pytest.param(json.dumps([{"path": "/"}] * 201), "the limit is 200", id="many"),
        pytest.param(" " * (5 * 1024 * 1024 + 1), "limit of 5 MB", id="large"),
    ],
)
def test_bad_input_names_its_cause(data, cause):
    with pytest.raises(BadInput, match=cause):
        read_probes("p.json", data.encode())


words = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=12)


@settings(max_examples=50)
@given(words, st.none() | words, st.sampled_from(ProbeKind))
def test_a_written_file_reads_back_as_the_same_probes(text, body, kind):
    probes = (
        Probe(number=1, kind=kind, path=f"/{text}", body=body, reproduced_if=" CANARY ", held_if=(f"no{text}",)),
        Probe(number=5, observable=text, artifact=text),
    )
    assert read_probes("p.json", write_probe_file(probes, title=text)) == ProbeFile(probes)


@pytest.mark.parametrize("name", ["log-disclosure.json", "entry-export.json"])
def test_the_demos_probe_files_are_fit_to_freeze(name):
    found = read_probe_file(Path(reviewapp.__file__).parent / "demo/probes" / name)
    assert (found.warnings, freezing_faults(found.probes)) == ((), [])
