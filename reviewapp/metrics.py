"""Prometheus metrics. They are read from the job rows, so every web process gives the same answer."""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta

from django.db.models import Count, F, Min, Sum
from django.utils import timezone
from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric, SummaryMetricFamily
from prometheus_client.registry import Collector

from findings.jobs.kinds import kind_of
from findings.jobs.queues import JobQueue
from findings.models import Job
from findings.vocabulary import JobState

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"


class _JobCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        groups = Job.objects.values_list("kind", "state").annotate(
            Count("id"), Min("created_at"), took=Sum(F("finished_at") - F("created_at"))
        )
        counts, waits = Counter[tuple[str, str]](), dict.fromkeys(JobQueue, timedelta())
        took = SummaryMetricFamily("proofdesk_job_seconds", "From a job's arrival until it was done.", labels=["kind"])
        for kind, state, number, oldest, total in groups:
            queue = kind_of(Job(kind=kind)).QUEUE
            counts[queue, state] += number
            if state == JobState.QUEUED:
                waits[queue] = max(waits[queue], timezone.now() - oldest)
            if state == JobState.DONE:
                took.add_metric([kind], number, total.total_seconds())
        jobs = GaugeMetricFamily("proofdesk_jobs", "Jobs in each state.", labels=["queue", "state"])
        wait = GaugeMetricFamily("proofdesk_queue_wait_seconds", "The age of the oldest queued job.", labels=["queue"])
        for queue in JobQueue:
            wait.add_metric([queue], waits[queue].total_seconds())
            for state in JobState:
                jobs.add_metric([queue, state], counts[queue, state])
        return iter((jobs, wait, took))


def exposition() -> bytes:
    return generate_latest(_JobCollector())
