from django.apps import AppConfig


class Findings(AppConfig):
    name = "findings"

    def ready(self) -> None:
        from findings import tasks  # noqa: F401  Jobs are sent by their task's name.
