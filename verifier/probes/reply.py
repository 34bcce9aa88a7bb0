"""What came back for one probe, read within a limit."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress

from msgspec import Struct

from verifier import limits
from verifier.text import decode

REPLY_BYTES = 10 * limits.MB


class ProbeReply(Struct, frozen=True, kw_only=True):
    status: int | None = None  # The last one. None if nothing answered.
    body: str = ""  # The last one.
    rest: str = ""  # All headers, and the bodies of the redirects on the way: a marker can leak there too.
    failure: str = ""  # Why the exchange broke off. It quotes nothing that the target sent.
    redirected_away: bool = False  # It ended in a redirect that was not followed.
    content_type: str = ""  # The last one, in lower case and without its parameters.
    throttled: bool = False  # The last one has a Retry-After header.


class UnreadableReply(Exception):
    """The reply cannot be read. The message quotes nothing that the target sent."""


def decompress(chunks: Iterable[bytes], encoding: str, max_bytes: int) -> Iterator[bytes]:
    """At most `max_bytes` bytes. httpx would inflate each chunk whole, however far it grows."""
    encoding = encoding.strip().lower()
    if encoding not in ("", "identity", "gzip", "x-gzip", "deflate"):
        raise UnreadableReply("The reply is compressed in a way that the runner cannot read")
    inflater = None if encoding in ("", "identity") else zlib.decompressobj(zlib.MAX_WBITS | 32)  # Either header.
    compressed_bytes = 0
    for chunk in chunks:
        compressed_bytes += len(chunk)
        try:
            data = inflater.decompress(chunk, max_bytes + 1) if inflater else chunk
        except zlib.error:
            raise UnreadableReply("The reply's compression is damaged") from None
        yield data[:max_bytes]
        max_bytes -= len(data)
        if max_bytes < 0 or compressed_bytes > REPLY_BYTES:
            raise UnreadableReply(
                f"The reply is over the limit of {REPLY_BYTES // limits.MB} MB, and the rest was not read"
            )
    if inflater and compressed_bytes and (not inflater.eof or inflater.unused_data):
        raise UnreadableReply("The reply's compression is damaged")


def text_of(data: bytes, charset: str | None) -> str:
    """Servers often declare the wrong charset, so valid UTF-8 is taken as such."""
    if b"\0" not in data:
        with suppress(UnicodeDecodeError):
            return data.decode()
    # Only real character sets: Python also has codecs such as punycode, which take quadratic time.
    if charset and charset.lower().startswith(("utf-", "iso-", "windows-", "euc-", "shift", "gb", "big5", "koi8")):
        with suppress(LookupError, ValueError):
            return data.decode(charset, "replace")
    return decode(data)
