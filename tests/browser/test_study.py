"""A study from its plan to its report."""

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import fill_in, press
from tests.browser.test_every_page import faults
from tests.conftest import page_of
from tests.support.files import image
from tracker.models import Attachment, Evidence

pytestmark = pytest.mark.once

GIVE = """(box, [kind, name, bytes]) => {
    const data = new DataTransfer();
    const type = name.endsWith("png") ? "image/png" : "";
    data.items.add(new File([new Uint8Array(bytes)], name, {type}));
    const options = {bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data};
    const event = new (kind === "paste" ? ClipboardEvent : DragEvent)(kind, options);
    // Firefox's constructor drops the data.
    box.dispatchEvent(Object.defineProperty(event, "clipboardData", {value: data}));
}"""


def give(box, kind, name, content):
    box.evaluate(GIVE, [kind, name, list(content)])


def test_a_study_is_planned_measured_concluded_printed_and_found_again(visit, member):
    page = visit(member, "/w/team/hypotheses/new/")
    page.get_by_label("Statement").fill("One page converts better")
    page.get_by_label("What would prove it wrong?").fill("No significant gain")
    page.get_by_text("Formal study").click()
    page.get_by_label("Experimental design").fill("# Size\n$$n = \\frac{16 s^2}{d^2}$$")
    page.get_by_label("Significance level").fill("0.05")
    protocol = {"name": "protocol.txt", "mimeType": "text/plain", "buffer": b"Two arms"}
    page.get_by_label("Attach files").set_input_files(protocol)
    press(page, "Preview")
    expect(page.locator(".previews mfrac")).to_be_visible()
    expect(page.locator(".waiting")).to_contain_text("protocol.txt")
    page.get_by_role("button", name="Record", exact=True).click()
    expect(page.locator("#plan mfrac")).to_be_visible()
    expect(page.locator("#plan pre")).to_have_text("Two arms")
    press(page, "Start testing")
    fill_in(page, "Start testing", "Start testing")
    expect(page.locator("#status")).to_contain_text("Testing")

    form = page.locator("#add-evidence")
    box = form.get_by_label("What did you find?")
    box.fill("The uplift vanished among tablets")
    give(box, "paste", "image.png", image())
    give(box, "drop", "arms.csv", b"arm,rate\nA,0.40\nB,0.39\n")
    give(box, "drop", "mistake.png", image(colour="red"))
    form.get_by_role("button", name="Leave out mistake.png").click()
    form.get_by_label("Contradicting").check()
    form.get_by_label("This came from a deliberate test").check()
    form.get_by_text("Measured result").click()
    typed = {"Estimate": "-0.4", "Interval from": "-1.8", "Interval to": "1", "p-value": "0.57"}
    for label, value in typed.items():
        form.get_by_label(label, exact=True).fill(value)
    form.get_by_role("button", name="Add evidence").click()
    expect(form).to_contain_text("Say what was measured")
    expect(form.locator(".waiting li")).to_have_count(2)
    form.get_by_label("Metric").fill("Conversion")
    form.get_by_role("button", name="Add evidence").dblclick()
    expect(page.locator("#measured")).to_contain_text("Above the level of 0.05")
    expect(page.locator("#evidence-1 .prose img")).to_have_js_property("naturalWidth", 40)
    expect(page.locator("#evidence-1 table")).to_contain_text("0.39")
    expect(form.locator(".waiting li")).to_have_count(0)
    assert (Evidence.objects.count(), Attachment.objects.count()) == (1, 3)

    press(page, "Inconclusive")
    fill_in(page, "Conclude as inconclusive", "Conclude as inconclusive", outcome="No clear gain")
    expect(page.locator("#standing")).to_contain_text("No clear gain")
    assert page.locator("#standing").bounding_box()["y"] < 250
    page.get_by_role("link", name="Report", exact=True).click()
    expect(page.locator("#amendments")).to_contain_text("None")
    page.emulate_media(media="print")
    expect(page.locator(".sidebar")).to_be_hidden()
    expect(page.locator("#evidence-1 img")).to_be_visible()
    assert b"/Subtype /Image" in page.pdf()
    page.emulate_media(media="screen")
    assert faults(page) == []

    page.keyboard.press("/")
    page.keyboard.type("tablet uplift\n")
    expect(page.locator("#results mark")).to_have_text(["uplift", "tablets"])
    assert faults(page) == []
    press(page, "One page converts better")
    expect(page.locator("#evidence-1")).to_be_in_viewport()
    assert faults(page) == []


def test_a_cancelled_form_forgets_its_files(visit, member, api):
    page = visit(member, page_of(api.claim()))
    for leaves in ("Cancel", None):
        press(page, "Comment")
        box = page.get_by_role("textbox", name="Comment")
        box.fill("Look")
        give(box, "drop", f"{leaves}.txt", b"x")
        if leaves:
            press(page, leaves)
    page.get_by_role("button", name="Comment", exact=True).click()
    expect(page.locator("#discussion .files")).to_contain_text("None.txt")
    assert Attachment.objects.count() == 1
