from verifier.vocabulary import Word


class Step(Word):
    """What an unknown's event records."""

    RAISE = "raise"
    AWAIT = "await"
    ASSIGN = "assign"
    RETYPE = "retype"
    ANSWER = "answer"
    REOPEN = "reopen"
    UNDO = "undo"
    FILE = "file"
    FREEZE = "freeze"
    RESULT = "result"
    DISPUTE = "dispute"
    RESOLVE = "resolve"
    WITHDRAW = "withdraw"


class Stage(Word):
    """The columns of the board."""

    UNASSIGNED = "unassigned"
    ASSIGNED = "assigned"
    PROBES_FROZEN = "probes_frozen"
    DONE = "done"
