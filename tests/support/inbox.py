from findings.inbox.listing import inbox_of
from findings.inbox.wording import reason_of

HEADER_QUERIES = 1  # The count of the inbox.


def turns_of(user):
    return [turn for page in inbox_of(user, 100) for turn in page.turns]


def reasons(user):
    return [reason_of(turn) for turn in turns_of(user)]


def inboxes(cast):
    """The kinds of turn that each person has. Those with none are left out."""
    names = ("viewer", "tester", "reviewer", "colleague", "approver", "owner", "outsider")
    kinds = {name: " ".join(sorted(turn.kind for turn in turns_of(getattr(cast, name)))) for name in names}
    return {name: listed for name, listed in kinds.items() if listed}
