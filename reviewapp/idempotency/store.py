"""Stores the first answer to a post. Only the same post can find it or read it, so a copy of the database cannot."""

import os
from http.cookies import SimpleCookie

from django.http import HttpResponse, HttpResponseRedirect
from django.utils.crypto import salted_hmac
from msgspec import Struct, msgpack

from findings.models.responses import StoredResponse
from findings.vocabulary import MemberRole

_NONCE_BYTES = 12


class FirstAnswer(Struct, frozen=True):
    status: int
    headers: dict[str, str]
    cookies: list[str]  # They carry the message that the next page shows.
    content: bytes
    new_session: str | None  # The key of the session that the post began, if it signed somebody in.
    roles: dict[str, MemberRole] = {}  # Those that the sender held after the post, by project.

    @classmethod
    def of(cls, response: HttpResponse, new_session: str | None, roles: dict[str, MemberRole]) -> "FirstAnswer":
        cookies = [cookie.OutputString() for cookie in response.cookies.values()]
        return cls(response.status_code, dict(response.headers), cookies, response.content, new_session, roles)

    def response(self) -> HttpResponse:
        location = self.headers.get("Location")
        response = HttpResponseRedirect(location) if location else HttpResponse()
        response.status_code, response.content = self.status, self.content
        for name, value in self.headers.items():
            response[name] = value
        for cookie in self.cookies:
            response.cookies.update(SimpleCookie(cookie))
        return response


class AnswerStore:
    def __init__(self, fingerprint: str) -> None:
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM  # Slow to import, and commands never post.

        name, key = (salted_hmac(f"idempotency {use}", fingerprint, algorithm="sha256") for use in ("name", "key"))
        self.lock_number = int.from_bytes(name.digest()[:4], signed=True)
        self._name, self._cipher = name.hexdigest(), AESGCM(key.digest())

    def load(self) -> FirstAnswer | None:
        if (stored := StoredResponse.objects.filter(name=self._name).first()) is None:
            return None
        content = bytes(stored.content)
        plain = self._cipher.decrypt(content[:_NONCE_BYTES], content[_NONCE_BYTES:], None)
        return msgpack.decode(plain, type=FirstAnswer)

    def save(self, answer: FirstAnswer) -> None:
        nonce = os.urandom(_NONCE_BYTES)
        content = nonce + self._cipher.encrypt(nonce, msgpack.encode(answer), None)
        StoredResponse.objects.create(name=self._name, content=content)
