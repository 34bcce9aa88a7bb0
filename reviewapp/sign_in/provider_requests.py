"""Requests to the sign-on provider. Its description and its redirects name further addresses, so each is checked."""

from typing import Any

import requests
from requests.adapters import HTTPAdapter

from verifier.errors import BadInput
from verifier.unencrypted import require_encrypted_url


class _PlainHttpAdapter(HTTPAdapter):
    def send(self, request: requests.PreparedRequest, *arguments: Any, **options: Any) -> requests.Response:
        try:
            require_encrypted_url(request.url or "", "Single sign-on")
        except BadInput as error:
            raise requests.ConnectionError(str(error)) from error
        options["proxies"] = {}
        return super().send(request, *arguments, **options)


def checking_addresses(session: requests.Session) -> requests.Session:
    session.mount("http://", _PlainHttpAdapter())
    return session
