"""Finds the credentials in an HTTP request, and in a command that sends one, as proofs of concept are written."""

import re
from collections.abc import Iterator

_LOGIN_COMMANDS = {  # With what stands before the password.
    "docker login": r"-p[ \t]*+",
    "redis-cli": r"-a[ \t]++",
    "ldap": r"-w[ \t]*+",
    "mongo": r"-p[ \t]++",
    "sqlcmd": r"-P[ \t]*+",
    "smbclient": r"-U[ \t]*+[^\s%]++%",
}
_COMMANDS = {
    name: re.compile(rf"{name}(?<!\w{name})(?>(?:[\\^`][ \t]*+\r?\n|[^\n])*)")
    for name in ("curl", "wget", "http ", "https ", "mysql", "mariadb", "sshpass", *_LOGIN_COMMANDS)
}
_ARGUMENT = r"""\$?(?P<quote>["'])?(?P<value>(?(quote)(?>(?:(?!(?P=quote))[^\r\n])+)|[^\s"'`]++))"""
_CURL_FLAGS = r"-[sSkLivfgGI]{0,6}"
_COOKIE_FLAG = re.compile(rf"(?<!\S){_CURL_FLAGS}b[ \t]*+{_ARGUMENT}")
_USER_FLAG = re.compile(rf"(?<!\S)(?:{_CURL_FLAGS}[uU][ \t]*+|(?:--(?:proxy-)?user|--auth|-a)[= \t]++){_ARGUMENT}")
_MYSQL_FLAG = re.compile(rf"(?<!\S)-p{_ARGUMENT}")
_BEARER_FLAG = re.compile(rf"--oauth2-bearer[= \t]++{_ARGUMENT}")
_PASSWORD_FLAGS = {"mysql": _MYSQL_FLAG, "mariadb": _MYSQL_FLAG, "sshpass": re.compile(rf"(?<=pass) -p ?{_ARGUMENT}")}
_PASSWORD_FLAGS |= {name: re.compile(rf"(?<!\S){flag}{_ARGUMENT}") for name, flag in _LOGIN_COMMANDS.items()}

# The rest are matched in lower case. Each starts with a literal, which makes its search quick.
_COOKIES = re.compile(
    r"""cookie(?:(?:(?P<set>(?<=set-cookie))|(?<![\w$.-]cookie))(?:["']?[ \t]?(?::|=>)|["'],)[ \t]*+"""
    r"""|(?<=--cookie)s?[= ]|(?P<script>(?<=document\.cookie)) ?= ?(?=["'`]))["'`]?"""
)
_COOKIE = re.compile(
    r"""[\w.%\[\]$-]++=(?:\\?"(?=[^\s"';]++"))?(?P<value>[^\s;"'`\\]*+)(?:\\?"(?=;))?(?P<more>; *+)?"""
)
_LONE_COOKIE = re.compile(r"""(?=[A-Za-z]*+[\d%])[\w%+/.-]{8,}+=*+(?=["'\r\n]|\Z)""")
_COOKIE_OBJECT = re.compile(r"cookies ?[=:] ?\{[^{}]{1,4000}+\}")
_OBJECT_VALUE = re.compile(r""": ?(["'])(?P<value>[^"'\r\n]++)\1""")
_HEADER_VALUE = r"""(?P<value>[\w.~+/=-]{4,}+)(?=["'`\\\r\n]|\Z)"""
_SCHEME = r"(?:basic|bearer|token|apikey|negotiate|ntlm) "
_HEADERS = {
    "authorization": re.compile(rf"""authorization(?:["']?: ?["']?{_SCHEME}|: (?=\S{{16}})){_HEADER_VALUE}"""),
    "x-": re.compile(rf"x-(?<![\w-]x-)[a-z-]{{0,30}}(?:api-?key|token|secret|nonce|session(?:-id)?): ?{_HEADER_VALUE}"),
}
# A user's name and password as a pair, as HTTP libraries take them.
_NAME_AND_PASSWORD = re.compile(
    r"""auth(?:["']?[ ]?(?:=>|[=:])[ ]?[(\[]|(?:(?<=basicauth)|(?<=basic_auth)|(?<=digestauth))[( ])\s{0,80}+"""
    r"""(?:"[^"\r\n]{0,200}+"|'[^'\r\n]{0,200}+'|[\w.$]{1,80}+),\s{0,80}+(["'])(?P<value>(?>(?:(?!\1)[^\r\n]){1,400}))\1"""
)
_SESSION_ID = re.compile(
    r"s(?:ess(?:ion)?(?:[_-]?(?:id|key))?|id(?<=[?&;]sid))=(?P<value>[\w%.~+/:-]{6,}+=*+)(?![(\[])"
)
_IN_ADDRESS = re.compile(r"[?&;]\w*\Z")
# What a writer puts in a credential's place, and a path that climbs, which is the attack.
_PLACEHOLDER = re.compile(r"[$<{\[(…*]|\.\.|%(?:[sd]\Z|\(|[A-Z_]{3,}%)|#\{|\Z")

Span = tuple[int, int]


def request_secrets(text: str, lower: str) -> list[Span]:
    return [span for span in _candidates(text, lower) if not _PLACEHOLDER.match(text, *span)]


def _candidates(text: str, lower: str) -> Iterator[Span]:
    if "cookie" in lower:
        for header in _COOKIES.finditer(lower):
            yield from _cookie_values(text, header.end(), only_first=header.lastgroup is not None)
        for listed in _COOKIE_OBJECT.finditer(lower):
            yield from (each.span("value") for each in _OBJECT_VALUE.finditer(text, *listed.span()))
    if "auth" in lower:
        yield from (each.span("value") for each in _NAME_AND_PASSWORD.finditer(lower))
    for needle, pattern in _HEADERS.items():
        if needle in lower:
            yield from (each.span("value") for each in pattern.finditer(lower))
    if "=" in lower and ("sess" in lower or "sid=" in lower):
        for each in _SESSION_ID.finditer(lower):
            if _IN_ADDRESS.search(lower, max(each.start() - 20, 0), each.start()):
                yield each.span("value")
    for name in filter(text.__contains__, _COMMANDS) if " -" in text else ():
        for command in _COMMANDS[name].finditer(text):
            yield from _in_command(text, name, command)


def _in_command(text: str, name: str, command: re.Match[str]) -> Iterator[Span]:
    if password_flag := _PASSWORD_FLAGS.get(name):
        yield from (flag.span("value") for flag in password_flag.finditer(text, *command.span()))
        return
    yield from (flag.span("value") for flag in _BEARER_FLAG.finditer(text, *command.span()))
    for flag in _COOKIE_FLAG.finditer(text, *command.span()):
        if "=" in flag["value"]:  # Otherwise it names a file.
            yield from _cookie_values(text, flag.start("value"))
    for flag in _USER_FLAG.finditer(text, *command.span()):
        user, colon, password = flag["value"].partition(":")
        start, end = flag.span("value")
        if colon and not password.startswith("//"):
            yield (end - len(password), end) if password else (start, start + len(user))  # An API key as the user.


def _cookie_values(text: str, start: int, *, only_first: bool = False) -> Iterator[Span]:
    """Names stay, since they tell a reader which session a request needs."""
    if lone := _LONE_COOKIE.match(text, start):
        yield lone.span()
        return
    while cookie := _COOKIE.match(text, start):
        yield cookie.span("value")
        if only_first or not cookie["more"]:
            return
        start = cookie.end()
