from django.db import models


class EpssScore(models.Model):
    """One row of the copy of FIRST's EPSS scores that the operator loaded. Every project shares it."""

    cve = models.TextField(primary_key=True, db_collation="C")
    score = models.FloatField()  # The chance of exploitation within 30 days, from 0 to 1.
    percentile = models.FloatField(null=True)
    scored_on = models.DateField(null=True)

    @property
    def percent(self) -> float:
        return 100 * self.score
