from verifier.errors import BadInput


class NotFound(BadInput):
    """It does not exist, or this person may not know that it does."""

    def __init__(self, message: str = "There is nothing here, or it belongs to a project that you are not in.") -> None:
        super().__init__(message)


class Refused(BadInput):
    """An action breaks a rule. Nothing was stored."""


class Forbidden(Refused):
    """A member lacks the right."""


class ChangedMeanwhile(Refused):
    """What a form edits or answers changed after the person opened it."""

    def __init__(self, message: str = "This changed while you were looking at it, so nothing was saved.") -> None:
        super().__init__(message)


class StaleVersion(ChangedMeanwhile):
    """The finding changed after the person last saw it."""

    def __init__(self, seen: int) -> None:
        super().__init__("This finding changed while you were looking at it, so it was left as it is.")
        self.seen = seen
