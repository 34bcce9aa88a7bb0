"""Start-up: connects each feature to the mechanisms below it."""

from django.apps import AppConfig


class FindingsConfig(AppConfig):
    name = "findings"

    def ready(self) -> None:
        from findings.jobs.kinds import register_job

        register_job("import_upload", "findings.importing.jobs.import_upload")
        register_job("attach_source", "findings.importing.jobs.attach_source")
        register_job("decide_many", "findings.triage.jobs.decide_many")
        register_job("review", "findings.reviews.jobs.review")
        register_job("verify", "findings.reviews.jobs.verify")
        register_job("propose", "findings.remediation.jobs.propose")
        register_job("count_scorecard", "findings.scorecard.jobs.count_scorecard")
