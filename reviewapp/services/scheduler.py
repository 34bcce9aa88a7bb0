"""Celery beat with no file of its own, so that any machine can run it."""

from datetime import UTC, datetime

from celery import beat


class Scheduler(beat.Scheduler):
    def setup_schedule(self) -> None:
        """Each interval's task also runs at the start: else frequent restarts would starve the hourly ones."""
        super().setup_schedule()
        for entry in self.schedule.values():
            if hasattr(entry.schedule, "run_every"):
                entry.last_run_at = datetime(2000, 1, 1, tzinfo=UTC)
