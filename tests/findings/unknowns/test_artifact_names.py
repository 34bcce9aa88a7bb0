from django.core.files.uploadedfile import SimpleUploadedFile

from findings.unknowns.artifacts import describe


def test_an_artifact_keeps_its_name_and_extension():
    names = ["a" * 230 + ".png", "b" * 300 + ".har", "shot\u202egnp.exe", "Bearer Zq8vLm2xKp94RtZq8vLm2xKp94Rt.txt"]
    assert [each.name for each in describe([SimpleUploadedFile(name, b"x") for name in names])] == [
        "a" * 230 + ".png",
        "b" * 251 + ".har",
        "shot<U+202E>gnp.exe",
        "Bearer [REDACTED].txt",
    ]
