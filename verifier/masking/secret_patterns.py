"""What secrets look like. Every repeat is bounded or possessive, so a search is linear in the text."""

from typing import NamedTuple

# In lower case. A name counts only by its ending, so `password_field` and `token_url` are left alone.
NAME_NEEDLES = ("pass", "pwd", "secret", "token", "credential", "salt", "key")
NAME = (
    r"(?:pass(?:word|wd|phrase|(?<![a-z]pass))|pwd|secret(?:[_-]?key(?:_base)?)?|token|credentials?|salt|key(?:_base)?)"
    r"\d{0,2}(?=[\"'\] \t=:!<>(%\r\n])"
)
# "key" usually means a dictionary key, so it counts only after one of these words.
KEY_KIND = r"(?:api|app|access|private|auth|signing|encryption|master|license|nonce|logged_in|account)[_-]?\Z"

QUOTED = r"""[bru@]?(?P<quote>"{3}|'{3}|["'`])(?P<secret>(?>(?:\\.|(?!(?P=quote))[^\\\n]){1,4000}))(?P=quote)"""
_NOT_BARE = r"\x00-\x20\"'`()\[\]{}<>,;$"
_BARE = f"[^{_NOT_BARE}]"
_AS_NAME = r"""\b(?:name|key)["']?: ?["']?[\w.-]*\Z"""
_AS_OPTION = r"--(?<!\S--)(?:[a-z]+-){0,2}(?:password|passwd|pass)\Z"


class TokenPattern(NamedTuple):
    """A secret that is recognised by its own format, such as an AWS key."""

    needles: tuple[str, ...]  # In lower case. A text that holds none of them is not searched.
    regex: str
    may_be_code: bool = False


TOKEN_PATTERNS = (
    TokenPattern(("akia", "asia"), r"(?P<secret>A[KS]IA(?<!\w....)[A-Z0-9]{16})\b"),
    TokenPattern(
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "npm_", "hf_", "k_live_", "k_test_", "whsec_"),
        r"\b(?P<secret>(?:gh[pousr]|npm|hf|whsec)_[A-Za-z0-9]{30,}|github_pat_\w{30,}"
        r"|[sr]k_(?:live|test)_[A-Za-z0-9]{10,})",
    ),
    TokenPattern(
        ("glpat-", "xox", "sk-", "pypi-ag", "aiza"),
        r"(?<![\w-])(?P<secret>(?:glpat-|xox[abeprs]-|sk-|pypi-Ag|AIza)(?=[\w-]{0,80}[\dA-Z])[\w-]{20,})",
    ),
    TokenPattern(("sg.",), r"(?P<secret>SG\.(?<!\w...)[\w-]{16,64}+\.[\w-]{16,})"),
    TokenPattern(("eyj",), r"(?<![\w-])(?P<secret>eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]*)"),
    TokenPattern(("hooks.slack.com",), r"hooks\.slack\.com/services/(?P<secret>[\w/]{20,})"),
    TokenPattern(("://",), r"://[^\s:/@'\"]{0,200}+:(?P<secret>[^\s/'\"]{1,200})@", may_be_code=True),
    # An address that was normalised as a path.
    TokenPattern(("http:/", "https:/"), r"https?:/[^\s:/@'\"]{1,200}+:(?P<secret>[^\s/'\"]{1,200})@"),
    TokenPattern(("bearer ", "basic "), r"(?:Bearer|bearer|Basic) (?P<secret>(?=[\w.~+/-]{0,80}[\d=])[\w.~+/=-]{12,})"),
    # Bandit's message, which escapes nothing.
    TokenPattern(("hardcoded password",), r"\APossible hardcoded password: '(?P<secret>(?s:.*?))(?:'(?=\n|\Z)|\Z)"),
)


class NamedValuePattern(NamedTuple):
    """A secret that is recognised by the name before it. The value may also be code or a placeholder."""

    after: str  # Matches the text after the name.
    before: str = ""  # Must match the line up to the end of the name.


NAMED_VALUE_PATTERNS = (
    NamedValuePattern(
        r"""["']?\]?(?:[ \t]{0,40}+:[ \t]?(?:str|bytes|string|&str)| string)?[ \t]{0,80}+"""
        rf"""(?:=>|:=|[=!]==?|[=:])[ \t]{{0,80}}+(?:\(\s{{0,80}}+)?{QUOTED}"""
    ),
    NamedValuePattern(
        rf"""["']\s?,\s{{0,80}}+{QUOTED}""", r"""(?i)(?:define|env|environ\.get|setdefault)\s?\(\s?["']\w*\Z"""
    ),
    NamedValuePattern(rf"""(?:["'][ )\]]{{1,3}})?[ ]?(?:\?[?:]|\|\||or) {QUOTED}""", r"(?i)env\w*[.(\[ \"']{1,3}\w*\Z"),
    NamedValuePattern(rf"\(\s?{QUOTED}\s?\)", r"(?i)(?:set|with)_?[a-z]{0,20}\Z"),
    NamedValuePattern(rf"""["'] value={QUOTED}""", r"""<(?:add|property|param)\b[^<>]*\Z"""),
    NamedValuePattern(
        r"""["']?>(?:\s{0,80}+<value>)?(?P<secret>[^<\r\n]{1,400}+)</""",
        r"""<(?:[\w.:-]*|[\w:-]+ (?:name|key)=["'][\w.-]*)\Z""",
    ),
    NamedValuePattern(r"><!\[CDATA\[(?P<secret>[^\[\]\r\n]{1,400}+)\]", r"<[\w.:-]*\Z"),
    # A list of names and values, as in Kubernetes and Hadoop.
    NamedValuePattern(rf"""["']?,?\s{{1,80}}+["']?value["']?: ?{QUOTED}""", _AS_NAME),
    NamedValuePattern(rf"""["']?\s{{1,80}}+value: (?P<secret>{_BARE}{{4,400}}+)(?!\S)""", _AS_NAME),
    NamedValuePattern(r"</name>\s{0,80}+<value>(?P<secret>[^<\r\n]{1,400}+)</", r"<name>[\w.-]*\Z"),
    # An option of a command, and a parameter of an address or a form. A path that climbs is the attack itself.
    NamedValuePattern(rf" {QUOTED}", _AS_OPTION),
    NamedValuePattern(rf"[= ](?![-.]|[A-Z_]+\b)(?P<secret>{_BARE}{{4,400}}+)(?![(\[])", _AS_OPTION),
    NamedValuePattern(rf"=(?!\.\.)(?P<secret>[^&\\{_NOT_BARE}]{{4,400}}+)(?![(\[])", r"[?&](?<=[^\s&].)[\w.-]*+\Z"),
    NamedValuePattern(rf"%3[Dd](?P<secret>(?>(?:(?!%26)[^&\\{_NOT_BARE}]){{4,400}}))", r"(?i)pass(?:word|wd)?\Z"),
    # A sentence, where the value has both a letter and a digit, and is not the name of a standard.
    NamedValuePattern(
        r" (?:is:? |was )?(?!(?i:cve|cwe|sha|md5|aes|utf|base64|argon|pbkdf|oauth|rfc|nist|v\d|\d+-?[a-z]+\b))"
        rf"(?P<secret>(?=\S{{0,80}}?\d)(?=\S{{0,80}}?[A-Za-z]){_BARE}{{4,400}}[^.:?{_NOT_BARE}])(?=[.,;]?(?:\s|\Z))",
        r"(?i)(?:the|with|a|its|their|admin|root|default) (?:password|passphrase)\Z",
    ),
    # A program may hold settings too. There, only a digit or a symbol tells a value with no quotes from a variable,
    NamedValuePattern(
        r"[ \t]{0,20}+[=:][ \t]{0,20}+"
        rf"(?P<secret>(?=[^\x00-\x200-9!@#^]{{0,80}}+[0-9!@#^]){_BARE}{{6,400}}+)(?=\s|\Z|[;\"'])"
    ),
    # or else a name in capitals at the start of a line,
    NamedValuePattern(
        rf"(?m)(?:=|: )(?P<secret>{_BARE}{{4,400}}+)[ \t\r]*+$",
        r"(?m)^(?:export |ENV |[ ]*- |[ ]+(?=[A-Z0-9]+_[A-Z0-9_]*PASSWORD))?[A-Z0-9_]+\Z",
    ),
    # or its place in a connection string.
    NamedValuePattern(rf"=(?P<secret>{_BARE}{{4,400}}+)(?=[;\"'\r\n]|\Z)", r"(?i)=[^;]*;\s?(?:password|pwd)\Z"),
    NamedValuePattern(rf"=(?P<secret>{_BARE}{{4,400}}+)(?=;[\w ]+=)", r"""(?i)["'](?:password|pwd)\Z"""),
    NamedValuePattern(
        rf"=(?P<secret>{_BARE}{{4,400}}+)(?![(\[,)])",
        r"=(?:(?<=host=)|(?<=dbname=)|(?<=user=)|(?<=port=))[^\s,]++ password\Z",
    ),
)

PRIVATE_KEY = (
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?P<secret>(?>(?:[\w\s+/=:,.\"'\\#*]|-(?!----)){20,20000}))"
)

# A template, a variable, or the break in a concatenated string: masking these would hide the very flaw.
CODE = (
    r"""["'].*|\{\$?[\w.]+\[|%?(?:[$#%]?\{.*\}|\$[A-Za-z_]+(?:\[.*|->.*)?)%?|%(?:\(\w+\))?[sdr]|<.*>|\?|\*+|\s*|:[a-z_]+|"""
    r"""\W\W?|(?:SELECT|INSERT|UPDATE|DELETE|ALTER|CREATE) .*|"""
    r"""\s*[.+,;)]\s.*|\s*[.+][$\w(].*[.+]\s*|[A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+)+"""
)
