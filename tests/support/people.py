"""Signing in as test people do: with a password, and with a code from an authenticator app."""

import base64
import hmac
import time

from allauth.mfa.models import Authenticator
from django.contrib.auth import get_user
from django.test import Client

KEY = "JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP"


def code(key=KEY, steps=0):
    """RFC 6238, written apart from the library that checks it."""
    digest = hmac.digest(base64.b32decode(key), (int(time.time()) // 30 + steps).to_bytes(8), "sha1")
    return f"{(int.from_bytes(digest[digest[-1] & 15 :][:4]) & 0x7FFFFFFF) % 10**6:06}"


def give_second_factor(user):
    Authenticator.objects.create(user=user, type="totp", data={"secret": KEY})


def sign_in(name, password="test password", **request):
    client = Client()
    client.response = client.post("/accounts/login/", {"username": name, "password": password}, **request)
    return client


def who(client):
    """The name under which this client is signed in, or nothing."""
    return get_user(client).username
