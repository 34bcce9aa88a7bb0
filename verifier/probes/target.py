"""The one site that the tester names. Every connection is made from this value, never from a probe or a reply."""

from base64 import b64encode
from urllib.parse import quote, urljoin

import httpx
from msgspec import Struct

from verifier.errors import BadInput

_UNESCAPED_CHARACTERS = "!\"$%&'()*+,/:;<=>?@[\\]^`{|}"


class ProbeTarget(Struct, frozen=True):
    origin: str
    folder: str = ""  # Where the site lives under its host, such as /blog.
    authorization: str = ""  # From a name and password in the address.

    def __str__(self) -> str:
        return self.origin + self.folder

    def __repr__(self) -> str:
        return f"Target({self})"

    def path_to(self, path: str) -> str:
        """What goes on the request line. Dot segments and escapes stay, as they may be the point of the probe."""
        path = path.strip().partition("#")[0]
        return self.folder + quote(path if path.startswith("/") else f"/{path}", safe=_UNESCAPED_CHARACTERS)

    def redirected(self, path: str, location: str) -> str | None:
        """The path that a redirect leads to, or None if it has another scheme, host or port."""
        try:
            url = httpx.URL(urljoin(self.origin + path, location))
            return url.raw_path.decode() if _origin(url) == self.origin else None
        except (httpx.InvalidURL, ValueError):
            return None


def read_target(address: str) -> ProbeTarget:
    """An error never repeats the address, which may hold a password."""
    wanted = "The target must be an http or https address, such as http://127.0.0.1:8080."
    try:
        url = httpx.URL(address.strip())
        if url.scheme not in ("http", "https") or not url.host or not 0 < (1 if url.port is None else url.port) < 65536:
            raise BadInput(wanted)
        url.raw_host.decode().encode("idna")  # The socket layer fails late on an empty or overlong label.
    except (httpx.InvalidURL, ValueError):
        raise BadInput(wanted) from None
    if url.query or url.fragment:
        raise BadInput("The target takes no query or fragment; put a query in each probe's path.")
    basic = "Basic " + b64encode(f"{url.username}:{url.password}".encode()).decode() if url.userinfo else ""
    return ProbeTarget(_origin(url), url.raw_path.decode().rstrip("/?"), basic)


def _origin(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"
