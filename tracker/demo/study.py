"""A preregistered A/B test, with its plot, its data and its numbers. All of it is invented."""

from io import BytesIO
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from tracker.actions.attachments import Placement, attach_files
from tracker.demo.stage import Player, Scene, Stage
from tracker.method.files import examine
from tracker.models import Hypothesis
from tracker.queries.subjects import SubjectId

DESIGN = r"""# Arms
Visitors are split evenly between today's three pages and one page, for two full weeks.

# Sample size
To see a gain of $\delta = 0.02$ from $p = 0.40$ with 80% power, each arm needs

$$n = \frac{2\,p\,(1 - p)\,(z_{\alpha/2} + z_\beta)^2}{\delta^2} \approx 9400$$

- [x] Staff and bots are left out
- [ ] Nobody looks at the result before day 14"""
# Orders in 700 visits, day by day.
THREE_PAGES = (276, 284, 271, 289, 280, 268, 273, 286, 279, 291, 283, 277, 285, 278)
ONE_PAGE = (291, 297, 293, 301, 288, 290, 295, 304, 292, 299, 306, 287, 298, 299)


def _plot() -> BytesIO:
    image = Image.new("RGB", (1200, 480), "white")
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(22)

    def point(day: float, orders: float) -> tuple[float, float]:
        return 90 + day * 72, 420 - (orders / 7 - 38) * 62

    for percent in (38, 40, 42, 44):
        pen.line([point(0, percent * 7), point(13, percent * 7)], "#e3e3ea", 2)
        pen.text(point(-0.2, percent * 7), f"{percent}%", "#5d5f6d", font, "rm")
    for day in (0, 6, 13):
        pen.text(point(day, 263), f"Day {day + 1}", "#5d5f6d", font, "mt")
    for name, orders, colour in (
        ("Three pages", THREE_PAGES, "#8a8c99"),
        ("One page", ONE_PAGE, "#4f51d8"),
    ):
        pen.line([point(*each) for each in enumerate(orders)], colour, 5, "curve")
        pen.text(point(13.2, orders[-1]), name, colour, font, "lm")
    image.save(saved := BytesIO(), "PNG")
    return saved


def _table() -> BytesIO:
    days = enumerate(zip(THREE_PAGES, ONE_PAGE, strict=True), 1)
    lines = [f"{day},700,{three},{one}\n" for day, (three, one) in days]
    return BytesIO("".join(["day,visits in each arm,three pages,one page\n", *lines]).encode())


def _attach(player: Player, claim: Hypothesis, files: dict[str, BytesIO], **place: Any) -> None:
    uploads = [examine(content, name) for name, content in files.items()]
    attach_files(player.actor, SubjectId.of(claim), uploads, Placement(**place), along=True)


def checkout_test(stage: Stage) -> Scene:
    lead, scientist = stage.person("research-lead"), stage.person("data-scientist")
    yield 21
    claim = lead.claim(
        "A one-page checkout raises the share of visits that end in an order",
        0.6,
        "After 14 days the gain is not significant at the 5% level.",
        channel="checkout",
        tags=["experiment"],
        experimental_design=DESIGN,
        significance_level=0.05,
    )
    scientist.review(claim, "plan", "approve", "The sample is large enough.")
    lead.test(claim)
    yield 6
    more = {"unit": "pp", "n": 19_600}
    finding = scientist.add_evidence(
        claim,
        "supporting",
        "One page converted 42.2% of visits, against 40.0%.\n\n![Orders by day](orders.png)",
        "Experiment readout",
        0.9,
        tests_criteria=True,
        measurement={
            "metric": "All visits",
            "estimate": 2.2,
            "low": 0.9,
            "high": 3.6,
            "p_value": 0.0014,
            **more,
        },
    )
    _attach(
        scientist, claim, {"orders.png": _plot(), "orders.csv": _table()}, evidence_id=finding.id
    )
    scientist.add_evidence(
        claim,
        "neutral",
        "On tablets the interval is too wide to say.",
        "Experiment readout",
        measurement={
            "metric": "Tablets",
            "estimate": 0.8,
            "low": -3.5,
            "high": 5.1,
            "p_value": 0.72,
            **more,
            "n": 2_000,
        },
    )
    yield 5
    lead.change(
        claim,
        outcome="One page adds about 2 orders in 100 visits. Tablets need a test of their own.",
    )
