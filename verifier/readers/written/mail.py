"""A mail as one text: its subject, its sender, its body and its text attachments."""

import posixpath
import re
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import EmailMessage
from html.parser import HTMLParser
from typing import NamedTuple

from verifier.masking.file_kinds import is_program
from verifier.readers.document import PROSE_ENDINGS
from verifier.text import decode, has_byte_order_mark

_TEXT_ENDINGS = (*PROSE_ENDINGS, ".diff", ".patch", ".log", ".json", ".sh", ".http", ".csv", ".xml", ".yml", ".yaml")
_REPLY = re.compile(r"(?i)^(?:(?:re|fwd?|aw|wg): ?)+")
_PARAGRAPHS = ("p", "div", "br", "li", "tr", "h1", "h2", "h3", "h4", "blockquote")


class Mail(NamedTuple):
    subject: str
    sender: str
    text: str
    unread: list[str]  # The attachments that may hold a report, and are no text.


def read_mail(data: bytes) -> Mail:
    message = message_from_bytes(decode(data).encode() if has_byte_order_mark(data) else data, policy=policy.default)
    assert isinstance(message, EmailMessage)
    unread: list[str] = []
    # A colleague who forwards a report is not its reporter.
    original = [part for part in message.walk() if part.get("From")][-1:] or [message]
    text = "\n\n".join(filter(None, map(str.strip, _texts(message, unread))))
    return Mail(_REPLY.sub("", str(message.get("Subject", ""))), str(original[0].get("From", "")), text, unread)


def _texts(part: EmailMessage, unread: list[str]) -> Iterator[str]:
    if part.is_multipart():
        parts = [each for each in part.iter_parts() if isinstance(each, EmailMessage)]
        if part.get_content_subtype() == "alternative":
            plain = [each for each in parts if each.get_content_type() == "text/plain" and _decoded(each).strip()]
            parts = plain[:1] or parts[-1:]
        for each in parts:
            yield from _texts(each, unread)
        return
    name, kind = part.get_filename() or "", part.get_content_type()
    if not name and kind == "text/html":
        yield _TextOfHtml().read(_decoded(part))
    elif (not name and kind.startswith("text/")) or name.lower().endswith((".md", ".txt")):
        yield f"Attachment: {name}\n\n" * bool(name) + _unwrapped(part)
    elif kind.startswith("text/") or name.lower().endswith(_TEXT_ENDINGS) or is_program(name):
        language = posixpath.splitext(name)[1].lstrip(".")
        yield f"## Proof of concept, attached as {name}\n\n`````{language}\n{_decoded(part).rstrip()}\n`````"
    elif not kind.endswith("-signature"):
        yield f"Attachment that was not read: {name or kind}"
        unread += [] if kind.startswith(("image/", "video/")) else [name or kind]


def _decoded(part: EmailMessage) -> str:
    data = part.get_payload(decode=True)
    assert isinstance(data, bytes)
    try:
        return data.decode(part.get_content_charset() or "utf-8")
    except (LookupError, UnicodeError):  # The charset that a mail declares is often wrong.
        return decode(data)


def _unwrapped(part: EmailMessage) -> str:
    """In `format=flowed`, a line that ends in a space goes on in the next."""
    text = _decoded(part).replace("\r\n", "\n")
    if str(part.get_param("format", "")).lower() != "flowed":
        return text
    joint = "" if str(part.get_param("delsp", "")).lower() == "yes" else " "
    return re.sub(r"(?<!\n--) \n", joint, re.sub(r"(?m)^ ", "", text))


class _TextOfHtml(HTMLParser):
    def read(self, html: str) -> str:
        self._pieces: list[str] = []
        self._inside = ""
        self.feed(html)
        self.close()
        return re.sub(r"\n{3,}", "\n\n", "".join(self._pieces).replace("\xa0", " "))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ("pre", "script", "style"):
            self._inside = tag
        address = dict(attrs).get("href") or ""
        self._pieces.append(
            "\n```\n" if tag == "pre" else "\n" if tag in _PARAGRAPHS else f"{address} " * bool(address)
        )

    def handle_endtag(self, tag: str) -> None:
        self._inside = "" if tag == self._inside else self._inside
        self._pieces.append("\n```\n" if tag == "pre" else "\n" if tag == "p" else "")

    def handle_data(self, data: str) -> None:
        if self._inside in ("", "pre"):
            self._pieces.append(data if self._inside else re.sub(r"[ \t\r\n]+", " ", data))
