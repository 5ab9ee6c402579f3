"""Nobody is scored unawares on a question that changed under them."""

from tests.conftest import page_of, signed_in
from tests.support.agent import codes
from tests.support.reviewer import Reviewer
from tracker.method.wording import two_places
from tracker.models import Forecast


def openings(api, path):
    return {each["created_by"]: each["opening"] for each in api.get(f"{path}/forecasts")["items"]}


def test_rewording_asks_forecasters_again_and_their_answer_opens(api, member):
    path = api.claim("Churn will rise", blind_forecasts=True)
    colleague = api.named("colleague")
    colleague.forecast(path, 0.9)
    assert "forecasts_outdated" not in codes(
        api.patch(path, statement="churn will rise.")["warnings"]
    )
    assert "forecasts_outdated" in codes(api.patch(path, statement="Churn will fall")["warnings"])
    assert [each["kind"] for each in colleague.notifications()] == ["forecast_requested"]

    reader = Reviewer(member)
    reader.send(path, "forecast/", confidence="50%")
    assert "On an earlier wording" in reader.read(page_of(path))
    colleague.forecast(path, 0.1)
    colleague.forecast(path, 0.5)
    assert "On an earlier wording" not in reader.read(page_of(path))
    api.patch(path, status="active")
    api.patch(path, status="testing")
    assert openings(api, path)["colleague"] == 0.1


def test_one_click_is_refused_in_words_if_the_statement_changed_or_closed(api, member):
    def click(path):
        sent = {"confidence": "90%", "wording": "Sales will rise", "seen": ""}
        url = f"{page_of(path)}forecast/"
        return signed_in(member).post(url, sent, headers={"HX-Request": "true"})

    reworded = click(api.claim("Sales will fall"))
    assert (reworded.status_code, reworded["Content-Type"][:10]) == (409, "text/plain")
    assert "now reads “Sales will fall”" in reworded.text
    closed = click(api.concluded("refuted", "Sales will rise"))
    assert (closed.status_code, closed["Content-Type"][:10]) == (409, "text/plain")
    assert not Forecast.objects.exists()


def test_a_blind_forecast_opens_even_after_evidence(api):
    path = api.claim(status="active", blind_forecasts=True)
    api.add_evidence(path)
    assert api.named("colleague").forecast(path, 0.7)["warnings"] == []
    api.patch(path, status="testing")
    assert openings(api, path) == {"colleague": 0.7}


def test_revising_says_that_it_ends_the_round(api):
    path = api.claim(blind_forecasts=True)
    revised = api.post(f"{path}/revise", statement="Another", rationale="A typo")
    assert "blind_round_ended" in codes(revised["warnings"])


def test_a_disputed_verdict_earns_no_trust(api, member, viewer):
    path = api.concluded("refuted", confidence=0.2)
    Reviewer(member).review(path, "approve")
    assert api.scores()[api.name]["independently_judged"] == 1
    Reviewer(viewer).review(path, "object", "The log was the wrong day's")
    assert api.scores()[api.name]["independently_judged"] == 0


def test_the_new_owner_is_no_longer_asked_to_review(api, member):
    path = api.testing()
    api.post(f"{path}/review-requests", stage="plan")
    api.post(f"{path}/hand-over", 200, owner=member.username)
    inbox = Reviewer(member).read("/w/team/inbox/")
    assert "handed" in inbox
    assert "review" not in inbox.partition("handed")[2].partition("Clear")[0]


def test_a_half_is_rounded_as_the_pages_round_it():
    assert [two_places(each) for each in (0.145, 0.125, 0.1)] == ["0.15", "0.13", "0.10"]
