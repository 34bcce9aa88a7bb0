"""The cookies of one probe: those that it states, and those that its redirects set."""

from email.message import Message
from http.cookiejar import CookieJar, DefaultCookiePolicy
from io import BytesIO
from urllib.request import Request
from urllib.response import addinfourl


class ProbeCookies:
    def __init__(self) -> None:
        # A cookie goes back only to the origin that set it, and browsers keep a `Secure` one for http://localhost.
        self._jar = CookieJar(DefaultCookiePolicy(secure_protocols=("http", "https")))
        self._replaced: set[str] = set()  # The names that a reply has set or deleted.

    def keep(self, url: str, set_cookies: list[str]) -> None:
        headers = Message()
        for each in set_cookies:
            headers["Set-Cookie"] = each
            self._replaced.add(_name(each))
        self._jar.extract_cookies(addinfourl(BytesIO(), headers, url), Request(url))  # type: ignore[arg-type]

    def added_to(self, headers: dict[str, str], url: str) -> dict[str, str]:
        if not self._replaced:
            return headers
        self._jar.add_cookie_header(request := Request(url))
        stated = ";".join(value for name, value in headers.items() if name.lower() == "cookie").split(";")
        kept = [each.strip() for each in stated if _name(each) not in self._replaced]
        cookie = "; ".join(filter(None, [*kept, request.get_header("Cookie")]))
        others = {name: value for name, value in headers.items() if name.lower() != "cookie"}
        return others | {"Cookie": cookie} if cookie else others


def _name(cookie: str) -> str:
    return cookie.partition("=")[0].strip()
