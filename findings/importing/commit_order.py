"""Runs are ordered by `scanned_at`. Where git knows the order of their commits, a run is dated to agree with it."""

from datetime import datetime, timedelta

from django.db.models import QuerySet

from findings.models import Run
from verifier.sources.checkout import Checkout

_INSTANT = timedelta(microseconds=1)


def dated_by_commit(scanned_at: datetime, checkout: Checkout | None, series: QuerySet[Run]) -> datetime:
    """`series` holds the earlier runs of its tool, scope and branch."""
    newest = series.exclude(commit="").order_by("-scanned_at", "-id").first() if checkout else None
    if not checkout or not newest or newest.commit == checkout.commit:
        return scanned_at
    if newest.commit in checkout.ancestors:
        return max(scanned_at, newest.scanned_at)
    if newest.commit in checkout.descendants or _seems_older(checkout, newest, series):
        return min(scanned_at, checkout.committed_at, newest.scanned_at - _INSTANT)
    return scanned_at


def _seems_older(checkout: Checkout, newest: Run, series: QuerySet[Run]) -> bool:
    """A shallow or stale clone does not hold the newest run's commit."""
    assert newest.committed_at
    if checkout.committed_at == newest.committed_at:
        return series.filter(commit=checkout.commit).exists()
    return checkout.committed_at < newest.committed_at
