"""What `proofdesk import` passes to a local import or to a server."""

from typing import NotRequired, TypedDict


class ImportFlags(TypedDict):
    """The flags of `proofdesk import` that the server takes as form fields."""

    scope: str
    branch: str
    full: bool
    fail_on: str | None
    checkout: NotRequired[str]  # What git says of the source, as JSON.
