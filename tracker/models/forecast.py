from django.db import models

from tracker.models.base import Authored, probabilities
from tracker.models.hypothesis import Hypothesis


class Forecast(Authored):
    """One participant's probability at one time, given apart from the hypothesis's confidence.

    A blind round hides these, so read them only through `queries/forecasts.py`.
    """

    hypothesis = models.ForeignKey(Hypothesis, models.CASCADE, related_name="+")
    probability = models.FloatField()
    rationale = models.TextField(null=True, blank=True)

    class Meta:
        constraints = [probabilities("forecast_probability", "probability")]

    def __str__(self) -> str:
        return f"Forecast by {self.created_by}"
