import lxml.html
from django.core.files.uploadedfile import SimpleUploadedFile

from findings.unknowns.artifacts import describe
from tests.support.runtime import open_test, record


def test_an_artifact_keeps_its_name_and_extension():
    names = ["a" * 230 + ".png", "b" * 300 + ".har", "shot\u202egnp.exe", "Bearer Zq8vLm2xKp94RtZq8vLm2xKp94Rt.txt"]
    assert [each.name for each in describe([SimpleUploadedFile(name, b"x") for name in names])] == [
        "a" * 230 + ".png",
        "b" * 251 + ".har",
        "shot<U+202E>gnp.exe",
        "Bearer [REDACTED].txt",
    ]


def test_two_artifacts_with_the_same_bytes_download_under_their_own_names(desk, signed_in):
    _, test = open_test(desk)
    names, client = ["before.txt", "after #2.txt"], signed_in("tester")
    record(desk, test, "reproduced", files=[SimpleUploadedFile(name, b"x") for name in names])
    links = lxml.html.fromstring(client.get(f"/p/shop/{test.route}").text).xpath("//@href[contains(., '/artifacts/')]")
    assert [client.get(link)["Content-Disposition"] for link in links] == [f'attachment; filename="{n}"' for n in names]
