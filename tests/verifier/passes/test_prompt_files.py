import pytest

from verifier.errors import BadInput
from verifier.passes.prompt_files import custom_prompt, read_custom_prompt


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_prompt_has_one_digest_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "p.md").write_bytes("Be naïve.\r\nThen not.\r\n".encode(encoding))
    assert custom_prompt(read_custom_prompt(tmp_path / "p.md")) == custom_prompt("Be naïve.\nThen not.")


@pytest.mark.parametrize(
    ("content", "message"), [(None, "cannot be read"), (" \n", "is empty"), ("x" * 262_145, "256 KiB")], ids=range(3)
)
def test_a_prompt_that_cannot_be_used_is_bad_input(tmp_path, content, message):
    if content:
        (tmp_path / "p.md").write_text(content)
    with pytest.raises(BadInput, match=message):
        read_custom_prompt(tmp_path / "p.md")
