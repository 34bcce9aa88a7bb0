"""No credential leaves this machine unencrypted. The settings import this, so it imports nothing slow."""

import ipaddress
import os
from urllib.parse import urlsplit

from verifier.errors import BadInput

ALLOWED_HOSTS_VARIABLE = "PROOFDESK_UNENCRYPTED_HOSTS"
_ENCRYPTED_SCHEMES = ("https", "rediss", "amqps")


def needs_encryption(host: str) -> bool:
    """Unless the host is this machine, or the operator has named it. No name is looked up."""
    host = _plain(host)
    if host == "localhost" or host in map(_plain, os.environ.get(ALLOWED_HOSTS_VARIABLE, "").replace(",", " ").split()):
        return False
    try:
        return not ipaddress.ip_address(host).is_loopback
    except ValueError:
        return True


def require_encryption(host: str, credential: str, remedy: str, *, encrypted: bool) -> None:
    """Whatever sends a credential calls this before it connects."""
    if not encrypted and needs_encryption(host):
        raise BadInput(
            f"{credential} would travel to {host} unencrypted. {remedy}, "
            f"or name that host in {ALLOWED_HOSTS_VARIABLE} if you trust the network on the way."
        )


def require_encrypted_url(url: str, credential: str, scheme: str = "https") -> None:
    require_encryption(urlsplit(url).hostname or "", credential, f"Use {scheme}://", encrypted=is_encrypted(url))


def is_encrypted(url: str) -> bool:
    """Only such an address may be reached through the environment's proxy, which can be on another machine."""
    return urlsplit(url).scheme in _ENCRYPTED_SCHEMES


def _plain(host: str) -> str:
    return host.lower().strip("[]")
