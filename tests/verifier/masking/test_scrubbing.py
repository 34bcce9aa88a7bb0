import msgspec
import pytest

from tests.verifier.evidence import check, claim, place, sink
from verifier.report import Component, Gap, Opinion, Rule, Unknown, VerificationPass
from verifier.vocabulary import GapKind, UnknownType, Verdict

SECRET = "Zx81-made-up"


def stored(checked):
    return msgspec.json.encode(checked).decode()


@pytest.mark.parametrize("with_source", [True, False])
@pytest.mark.parametrize(
    ("tool", "line", "title", "quote"),
    [
        ("Bandit", 'password_hash = "@@"', "Possible hardcoded password: '@@'", 'password_hash = "@@"\n'),
        ("Bandit", 'login(token_value="@@")', "Possible hardcoded password: '@@'", 'login(token_value="@@")'),
        ("Bandit", 'def f(pwd_old="@@"):', "Possible hardcoded password: '@@'", 'def f(pwd_old="@@"):'),
        ("Gitleaks", 'client = Client("@@")', "generic-api-key has detected secret for file a.py.", "@@"),
        ("model", "$k = '@@';", "Hard-coded key @@ signs sessions", "$k = '@@';"),
        ("model", "password = '@@'", "Anyone can log in with @@", "password = '@@'"),
    ],
)
def test_a_secret_survives_in_no_field(tool, line, title, quote, with_source):
    line, title, quote = (text.replace("@@", SECRET) for text in (line, title, quote))
    files = {"a.py": f"{line}\neval(x)\n", "b.py": f"use({SECRET!r})\nexec(y)\n"}
    said = f"It is {SECRET}."
    opinion = Opinion(discovery="2", verdict=Verdict.NEEDS_RUNTIME_TEST, rationale=said, missing_preconditions=(said,))
    checked = check(
        files if with_source else None,
        claim(sink(quote, 1), title=title, id="1"),
        claim(sink("eval(x)", 2, note=said), id="2", claim=said, preconditions=(said,), flags=(said,)),
        claim(sink("exec(y)", 2, "b.py"), sink("use('Zx81-made-uq')", 1, "b.py"), id="3", component=Component("c")),
        tool=tool,
        rules=(Rule("r", said, said),),
        gaps=(Gap("c.py", GapKind.FAILED, said),),
        unknowns=(Unknown(type=UnknownType.NEEDS_CONTEXT, assertion=said),),
        verifications=(VerificationPass(name="v", opinions=(opinion,), asked=("2",)),),
        warnings=(said,),
    )
    assert SECRET not in stored(checked)
    assert checked.findings[0].exhibits[0].status == ("anchored" if with_source else "no_source")
    assert checked.findings[1].discovery.claim == "It is [REDACTED]."


def test_a_claim_that_quotes_nothing_still_hides_the_value_on_its_line():
    title = 'Possible hardcoded password assigned to: "token_value"'
    files = {"a.py": 'cfg["token_value"] = "letmein"\neval(x)\n'}
    first, second = check(files, claim(sink("", 1), title=title), claim(sink("", 2))).findings
    assert first.exhibits[0].text == 'cfg["token_value"] = "[REDACTED]"'
    assert second.exhibits[0].excerpt.before == 'cfg["token_value"] = "[REDACTED]"\n'


def test_a_secret_is_masked_before_a_long_context_line_is_cut():
    files = {"a.py": f"{'#' * 390} {SECRET} {'#' * 50}\neval(x)\n"}
    assert "Zx81" not in stored(check(files, claim(sink(SECRET, 1), id="1"), claim(sink("", 2)), tool="gitleaks"))


def test_a_salt_that_is_a_modules_name_leaves_its_import_readable():
    placed = place({"a.py": "import shop.auth.tokens\nsalt = 'shop.auth.tokens'\n"}, sink("", 1))
    assert (placed.text, placed.excerpt.after) == ("import shop.auth.tokens", "salt = '[REDACTED]'\n")


def test_a_url_loses_its_password():
    checked = check(None, claim(sink(path="https://app:letmein@shop.test/x"), id="1"))
    assert "letmein" not in stored(checked)


def test_a_scanners_false_password_does_not_hide_how_a_query_is_built():
    line = """if token == "'": q = "a = '" + x + "'" """
    checked = check({"a.py": line}, claim(sink("", 1), title="Possible hardcoded password: '''"))
    assert checked.findings[0].exhibits[0].text.endswith("""q = "a = '" + x + "'" """)


@pytest.mark.parametrize("value", ["hunter2", "[REDACTED]"])
def test_a_quote_anchors_with_the_secret_or_the_mask(value):
    placed = place({"a.py": "x = 1\npassword = 'hunter2'\n"}, sink(f"password = '{value}'"))
    assert (placed.status, placed.lines, placed.text) == ("anchored", (2, 2), "password = '[REDACTED]'")


def test_a_mask_stands_for_no_ordinary_code():
    assert place({"a.py": "eval(x)\n"}, sink("eval([REDACTED])")).status == "absent"


def test_two_masked_passwords_have_different_identities():
    one, other = (check({"a.py": f"password = '{v}'\n"}, claim(sink("", 1))).findings[0] for v in ("abc1", "abc2"))
    assert one.exhibits[0].text == other.exhibits[0].text
    assert one.identity.sink.text != other.identity.sink.text
