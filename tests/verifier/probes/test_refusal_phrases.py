import pytest

from verifier.probes.refusal_phrases import stated_refusal


@pytest.mark.parametrize(
    ("body", "refused"),
    [
        ("<style>.blocked{color:red}</style><h1>Welcome</h1>", False),
        ('<div class="row blocked">Welcome</div>', False),
        ('{"blocked":[],"data":[1]}', False),
        ('{"blocked":"","data":[1]}', False),
        ('{"success":false,"data":"query timed out","help":"\\/faq\\/blocked"}', False),
        ('<style>p{}</style><p class="error">You are blocked.</p>', True),
        ('{"blocked":true}', True),
        ('{"status":"blocked"}', True),
        ("Sorry.Blocked", True),
    ],
)
def test_a_word_in_a_style_a_path_or_an_empty_field_is_no_refusal(body, refused):
    assert bool(stated_refusal(["blocked"], body)) == refused
