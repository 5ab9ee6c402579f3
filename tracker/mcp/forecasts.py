"""One's own forecast, beside the hypothesis's confidence."""

from pydantic import Field

from tracker.access.actor import Actor
from tracker.actions import forecasts as actions
from tracker.actions.journal import Written
from tracker.mcp.compatible import About
from tracker.mcp.shapes import find_hypothesis
from tracker.mcp.tool import Json, Toolbox
from tracker.method import fields
from tracker.method.errors import Refusal
from tracker.method.hints import Notice
from tracker.models import Hypothesis
from tracker.models.locking import write_transaction
from tracker.queries.forecasts import Forecasts
from tracker.queries.shapes import without_blanks

tools = Toolbox()


def forecasts_on(hypothesis: Hypothesis, reader: Actor) -> Json:
    """Nothing while the confidence is all there is."""
    found = Forecasts(hypothesis, reader)
    if found.hidden:
        hidden = "Blind until your key's label or owner has given one, with hypothesis_forecast."
        return without_blanks({"forecasts_hidden": hidden, "awaited": found.awaited})
    if not found.awaited and all(each.probability == hypothesis.confidence for each in found.items):
        return {}
    said = ("created_by", "probability", "rationale")
    lines = [without_blanks({name: getattr(each, name) for name in said}) for each in found.items]
    return without_blanks({"forecasts": lines, "pooled": found.pooled, "awaited": found.awaited})


class GiveForecast(About):
    probability: fields.Probability | None = None
    rationale: fields.OptionalText = None
    ask: list[fields.Name] | None = Field(None, description="Names to ask for theirs")
    blind: bool = Field(False, description="With ask: each sees the others' only after answering")


@tools.add("adds")
def hypothesis_forecast(actor: Actor, arguments: GiveForecast) -> Written[Json]:
    """Give your own probability, which you are scored on, or ask others for theirs."""
    if arguments.probability is None and not arguments.ask:
        raise Refusal("Give a probability, or names to ask.")
    hypothesis = find_hypothesis(actor.workspace, arguments.hypothesis_id)
    warnings: list[Notice] = []
    with write_transaction():
        if arguments.ask or arguments.blind:
            request = {"forecasters": arguments.ask or [], "blind": arguments.blind}
            asking = actions.ForecastRequest.model_validate(request)
            hypothesis, warnings = actions.request_forecasts(actor, hypothesis.id, asking)
        if arguments.probability is not None:
            new = actions.NewForecast.model_validate(dict(arguments))
            given, more = actions.give_forecast(actor, hypothesis.id, new)
            hypothesis, warnings = given.hypothesis, warnings + more
    own = without_blanks({"probability": arguments.probability})
    return Written(own | forecasts_on(hypothesis, actor), warnings)
