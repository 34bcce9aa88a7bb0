from datetime import datetime

from findings.models import Project
from findings.models.reviews import Answer
from verifier.passes.question import ModelReply


class StoredAnswers:
    """A project's answers, for the pass runner. Use it outside transactions, so that each outlives a kill."""

    def __init__(self, project: Project, since: datetime | None = None) -> None:
        """With `since`, earlier answers are not reused: a job asks anew, and can still resume."""
        self._project = project
        self._kept = Answer.objects.filter(project=project, **({"created_at__gte": since} if since else {}))

    def get(self, key: str) -> ModelReply | None:
        found = self._kept.filter(key=key).order_by("-id")
        row = found.values_list("value", "input_tokens", "output_tokens", "seconds").first()
        return ModelReply(*row) if row else None

    def put(self, key: str, reply: ModelReply) -> None:
        Answer.objects.create(
            project=self._project,
            key=key,
            value=reply.value,
            input_tokens=reply.input_tokens,
            output_tokens=reply.output_tokens,
            seconds=reply.seconds,
        )
