from django.apps import AppConfig


class ReviewApp(AppConfig):
    name = "reviewapp"

    def ready(self) -> None:
        from reviewapp import celery  # noqa: F401  Tasks are sent through this app's broker.
