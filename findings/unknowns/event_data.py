"""What `UnknownEvent.data` holds, for each step that keeps something there. A new field needs a default.

Those of the steps that close an unknown are in `findings.ledger.unknown_proofs`.
"""

from findings.ledger.event_data import EventData


class FreezeData(EventData, frozen=True):
    digest: str  # Of the probes.


class ProbeDisputeData(EventData, frozen=True):
    probe: int  # Its number.
    digest: str  # Of the probes that were frozen then.


class DisputeEndData(EventData, frozen=True):
    """Of a withdrawal."""

    dispute: int  # The id of the event that raised it.


class ProbeResolveData(DisputeEndData, frozen=True):
    upheld: bool
    by_owner: bool  # An owner who was party to the dispute resolved it, as nobody else could.
