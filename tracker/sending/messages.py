"""What a webhook is told: a Slack message, or JSON for a program."""

from typing import Any

from tracker.method.webhooks import TEST
from tracker.method.wording import cut, one_line
from tracker.models import Delivery, Event, InboxItem
from tracker.queries.stories import Story, tell

# Slack allows a text 3,000 characters, and escaping can make one five times as long.
_SLACK_CHARS = 500
_TEST_TEXT = "This is a test from Hypothesis Tracker. The webhook works."


def _stories(delivery: Delivery) -> list[Story]:
    if not delivery.event:
        return []
    more = Event.objects.filter(sequence__in=delivery.more_events).order_by("sequence")
    return tell(delivery.workspace, [delivery.event, *more])


def _link(delivery: Delivery, stories: list[Story], base_url: str) -> str:
    page = stories[0].page_path if stories else None
    return base_url + (page or delivery.workspace.page_path)


def _event(story: Story) -> dict[str, Any]:
    event = story.event
    data = {name: value for name, value in event.data.items() if name != "changes"}
    return {
        "id": event.id,
        "event_type": event.event_type,
        "hypothesis_id": event.hypothesis_id,
        "investigation_id": event.investigation_id,
        "data": {**data, "content": story.note} if story.comment else data,
    }


def as_json(delivery: Delivery, base_url: str) -> dict[str, Any]:
    stories, event = _stories(delivery), delivery.event
    subject = stories[0].subject if stories else None
    asks = InboxItem.objects.filter(event__in=[each.event for each in stories]).exclude(asked=None)
    return {
        "type": event.event_type if event else TEST,
        "timestamp": (event or delivery).created_at,
        "data": {
            "workspace": delivery.workspace.slug,
            "text": stories[0].text if stories else _TEST_TEXT,
            "url": _link(delivery, stories, base_url),
            "title": subject and subject.title,
            "channel": subject and subject.channel,
            "hypothesis_id": event and event.hypothesis_id,
            "investigation_id": event and event.investigation_id,
            "created_by": event and event.created_by,
            "asked": sorted(set(asks.values_list("recipient", flat=True))),
            "events": [_event(each) for each in stories],
        },
    }


def _escaped(text: str) -> str:
    """Which also disarms `<!channel>`."""
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _plain(text: str) -> dict[str, Any]:
    return {"type": "plain_text", "text": _escaped(cut(text, _SLACK_CHARS)), "emoji": False}


def _section(text: str) -> dict[str, Any]:
    return {"type": "section", "text": _plain(text)}


def as_slack(delivery: Delivery, base_url: str) -> dict[str, Any]:
    """Users' words go in plain-text blocks, where Slack reads no markup. Only our link doesn't."""
    stories = _stories(delivery)
    story = stories[0] if stories else None
    subject, link = story and story.subject, _link(delivery, stories, base_url)
    said = [_TEST_TEXT]
    if story:
        did = one_line(story.sentence, _SLACK_CHARS)
        said = [subject.title if subject else "", f"{did}: {story.note}" if story.note else did]
    where = delivery.workspace.name + (
        f" #{subject.channel}" if subject and subject.channel else ""
    )
    opens = f"<{link}|Open the {subject.noun if subject else 'workspace'}>"
    footer = [{"type": "mrkdwn", "text": opens, "verbatim": True}, _plain(where)]
    return {
        # For the notification on a phone or a desktop.
        "text": f"{_escaped(one_line(story.text if story else _TEST_TEXT, _SLACK_CHARS))} {link}",
        "mrkdwn": False,
        "unfurl_links": False,
        "blocks": [*map(_section, filter(None, said)), {"type": "context", "elements": footer}],
    }
