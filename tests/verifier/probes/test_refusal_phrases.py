import pytest

from verifier.probes.refusal_phrases import stated_refusals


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
        ('<script>if (a < b) alert("You are blocked")</script>Welcome', False),
        ("<SCRIPT type=x>blocked", False),
        ("<!-- <p>blocked</p> -->Welcome", False),
        ('{"html":"\\u003cscript\\u003e blocked \\u003c\\/script\\u003e"}', False),
        ('<img alt="a > blocked"><a title=blocked>Welcome</a>', False),
        ("<template><p>blocked</p></template><textarea>blocked</textarea><dialog>blocked</dialog>", False),
        ("<div hidden><div>Sorry</div>blocked</div>", False),
        ('<p style="display: none">blocked</p><p class="alert d-none">blocked</p>', False),
        ('<div hidden>Welcome</div><input type="hidden"><p style="overflow: hidden">blocked</p>', True),
        ("<script>a()</script><!-- b -->blocked", True),
    ],
)
def test_a_word_that_is_not_shown_or_is_in_a_path_or_an_empty_field_is_no_refusal(body, refused):
    assert bool(stated_refusals(["blocked"], body)) == refused


def test_a_phrase_that_is_only_markup_matches_no_page():
    assert stated_refusals(['<form id="login">'], "<p>Welcome</p>") == []


@pytest.mark.parametrize("piece", ["<a ", "<a '", "<!--", "<script ", "<p hidden>"])
def test_a_large_reply_of_broken_markup_is_read(piece):
    assert stated_refusals(["blocked"], piece * 50_000) == []
