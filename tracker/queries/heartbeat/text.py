"""The heartbeat as Markdown, for an agent to read straight into its context."""

from tracker.method.confidence import percent
from tracker.method.events.signals import Signal
from tracker.method.markdown import inline
from tracker.queries.heartbeat import Heartbeat, HeartbeatRow, Note
from tracker.queries.notifications import Notification


def _notification(item: Notification) -> list[str]:
    where = f"{item.subject.noun} `{item.subject.id}`"
    ids = ", ".join(f"{name} `{row_id}`" for name, row_id in item.related_ids.items())
    return [
        f"- **{item.kind}** ({where}{ids and f', {ids}'}): {inline(item.text)}",
        *([f"  - {item.suggested_action}"] if item.suggested_action else []),
        f"  - Notification id to acknowledge: `{item.id}`",
    ]


def _lines(item: HeartbeatRow | Note | Notification) -> list[str]:
    if isinstance(item, Notification):
        return _notification(item)
    if isinstance(item, Note) and item.kind == "investigation":
        state = ", ".join(f"{name} {said}" for name, said in (item.metadata or {}).items() if said)
        return [f"- Your open investigation `{item.id}` ({state}): {inline(item.content)}"]
    if isinstance(item, Note):
        return [f"- **{item.kind}** ({inline(item.channel or 'any')}): {inline(item.content)}"]
    hypothesis = item.hypothesis
    lines = [
        f"- {inline(hypothesis.statement)} "
        f"({hypothesis.status}, {percent(hypothesis.confidence)}, id `{hypothesis.id}`)",
        *(f"  - {inline(flag.message)}" for flag in item.flags),
    ]
    if event := item.event:
        other = isinstance(event.payload, Signal) and event.payload.source_hypothesis_id
        where = f" on `{other}`" if other else ""
        lines.append(f"  - `{event.event_type}` by {inline(event.created_by)}{where}")
    if item.event_ids:
        listed = ", ".join(f"`{event_id}`" for event_id in item.event_ids)
        lines.append(f"  - Priority {item.priority}. Event ids to acknowledge: {listed}")
    return lines


def as_markdown(heartbeat: Heartbeat) -> str:
    portfolio, scope = heartbeat.portfolio, heartbeat.scope
    where = f" in {inline(scope.channel)}" if scope.channel else ""
    lines = [
        f"# Heartbeat for {inline(scope.author or 'the team')}{where}",
        "",
        f"{portfolio['open']} open of {portfolio['total']} hypotheses. {heartbeat.to_do} to do.",
    ]
    lines += ["", heartbeat.review_rule] if heartbeat.review_rule else []
    for number, step in enumerate(heartbeat.steps, start=1):
        lines += [
            "",
            f"## {number}. {step.id.capitalize()} ({step.total}{'+' * step.truncated})",
            "",
        ]
        lines += [line for item in step.items for line in _lines(item)] or ["Nothing here."]
        if unseen := step.total - len(step.items):
            lines.append(f"- … and {unseen} more.")
    return "\n".join(lines) + "\n"
