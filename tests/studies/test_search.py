"""Search finds the same on both databases, and only what the reader may see."""

from django.db import connection
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.conftest import signed_in
from tests.support.agent import id_of
from tests.support.board import Board
from tracker.method.words import in_context, wanted_by, words_in
from tracker.models import SearchEntry
from tracker.queries import search
from tracker.queries.verification import discrepancies


def found(agent, q, field="kind", **more):
    return [each[field] for each in agent.get("/search", q=q, **more)["items"]]


def test_each_kind_is_found_and_leads_to_its_place(api, member, team):
    path = api.testing("Aardvarks dig", context="Baboons watch")
    api.add_evidence(path, content="Camels spit", measurement={"metric": "Dingoes", "estimate": 1})
    api.post(f"{path}/comments", content="Egrets wade")
    api.named("critic").post(f"{path}/reviews", stage="plan", decision="approve", note="Ferrets")
    api.attach(path, "gecko_counts.csv", b"a,b")
    api.patch(path, status="inconclusive", outcome="Herons left")
    api.post("/insights", channel="zoo", insight_type="pattern", content="Ibises return")
    board = Board(api, "Why do jackals howl?")
    one, other = board.propose("Hunger", "The moon")
    board.result(
        board.check({one: "yes", other: "no"}, question="Koalas awake?"), "yes", detail="Lemurs"
    )
    board.verdict(one, summary="Marmots", lesson={"text": "Newts"})
    kinds = {
        "aardvark": "hypothesis",
        "baboons": "hypothesis",
        "camels": "evidence",
        "dingoes": "evidence",
        "egrets": "comment",
        "ferrets": "review",
        "gecko": "attachment",
        "herons": "outcome",
        "ibises": "insight",
        "jackals": "investigation",
        "lemurs": "check",
        "marmots": "outcome",
        "newts": "lesson",
    }
    for word, kind in kinds.items():
        hit = next(each for each in api.get("/search", q=word)["items"] if each["kind"] == kind)
        assert word in hit["text"].lower()
        address, _, anchor = hit["url"].partition("#")
        page = signed_in(member).get(address).text
        assert word in page.lower()
        assert not anchor or f'id="{anchor}"' in page
    assert found(api, "camels", "hypothesis_id") == [id_of(path)]
    assert found(api, "lemurs", "investigation_id") == [board.id]
    assert list(discrepancies(team)) == []


MATCHES = {
    "The retry storm doubled checkout latency": (
        ["latency retry", "LATEN", "retries", "doubling", '"storm" -retry', "check"],
        ["latency zebra", "atency", "storm OR zebra", "l"],
    ),
    "Le café de Łódź coûte trop, Straße": (
        ["cafe", "LODZ", "coute cafe\u0301", "strasse"],
        ["cave"],
    ),
    "数据库连接池耗尽导致结账变慢": (["连接池", "结账 数据库", "慢", "耗"], ["接连", "缓存"]),
    "新しいキャッシュがAPIを遅くした": (["キャッシュ", "ｷｬｯｼｭ", "api", "遅く"], ["キャッチ"]),
    "데이터베이스가 느립니다": (["데이터베이스"], ["캐시"]),
    "डेटाबेस धीमा है и сервер тоже": (["धीमा", "СЕРВ"], ["धूम"]),
    "pg_bouncer v2.14 at db-7.example": (["bouncer", "v2.14", "db-7"], ["v2.15"]),
}


def test_words_match_in_any_order_by_prefix_and_without_accents(api):
    for statement in MATCHES:
        api.claim(statement)
    for statement, (finding, missing) in MATCHES.items():
        for q in finding:
            assert found(api, q, "text") == [statement], q
        for q in missing:
            assert statement not in found(api, q, "text"), q
    for q in ("*", "'", "#1", "~cafe & (", "a" * 2000, "\\ | !"):
        api.get("/search", q=q)


def test_a_whole_word_in_a_statement_comes_first(api):
    api.claim("The cache is cold")
    api.claim("Its cachet fades")
    other = api.claim("Something else", context="We looked at the cache once, and at much besides")
    api.post(f"{other}/comments", content="Or the cache, though that has been looked at before")
    assert [text[:10] for text in found(api, "cache", "text")] == [
        *("The cache ", "Its cachet", "Or the cac", "We looked ")
    ]


def test_a_match_is_shown_among_its_neighbours(api, member):
    long = f"{'Filler words here. ' * 80}The <b>p99</b> rose sharply. {'More of it. ' * 80}"
    api.add_evidence(api.claim(), content=long)
    [text] = found(api, "sharp p99", "text")
    assert (text[0], text[-1], len(text) < 250) == ("…", "…", True)
    page = signed_in(member).get("/w/team/search/?q=sharp+p99").text
    assert "&lt;b&gt;<mark>p99</mark>&lt;/b&gt; rose <mark>sharply</mark>." in page


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(min_size=1, max_size=40))
def test_any_text_is_found_by_itself_and_shown_whole(text):
    words, wanted = words_in(text), wanted_by(text)
    assert all(any(each.matches(word) for word in words) for each in wanted)
    assert not set("\"'\\ #~|") & set("".join(words))
    assert "".join(piece.text for piece in in_context([text], wanted)) == " ".join(text.split())


def test_it_follows_edits_and_deletions(api, team):
    path = api.claim("Walruses sleep")
    comment = api.post(f"{path}/comments", content="Yaks")
    insight = api.post("/insights", channel="zoo", insight_type="bias", content="Zebras")
    file = api.attach(path, "vultures.txt", b"x")
    evidence = api.add_evidence(path, content="Toads")
    api.patch(path, statement="Wombats sleep")
    api.delete(f"{path}/comments/{comment['id']}")
    api.delete(f"/insights/{insight['id']}")
    api.delete(f"/attachments/{file['id']}")
    api.post(f"{path}/evidence/{evidence['id']}/retract", 200, reason="Frogs")
    assert [found(api, word) for word in ("walruses", "yaks", "zebras", "vultures")] == [[]] * 4
    assert (found(api, "wombats"), found(api, "toads", "is_retracted")) == (["hypothesis"], [True])
    assert list(discrepancies(team)) == []
    if connection.vendor == "sqlite":
        check = "INSERT INTO tracker_search_index (tracker_search_index, rank) VALUES (%s, 1)"
        connection.cursor().execute(check, ["integrity-check"])
    SearchEntry.objects.filter(kind="evidence").delete()
    assert len(list(discrepancies(team))) == 1


def test_nothing_comes_from_another_workspace_or_a_forecast(api, stranger, team):
    stranger.concluded("refuted", "Quokkas smile")
    path = api.claim(blind_forecasts=True)
    api.named("colleague").forecast(path, 0.37, rationale="Quokkas told me")
    other = SearchEntry.objects.exclude(workspace=team).first().workspace_id
    for q in ("quokkas", f"#{other} quokkas", "37"):
        assert found(api, q) == []
    assert api.get("/recall", q="quokkas")["items"] == []
    assert found(stranger, "quokkas") == ["hypothesis"]


def test_the_lists_box_uses_words_and_rests_filter_stays_literal(api, member):
    api.add_evidence(api.claim("The cache is cold"), content="Seen in the flamegraph")
    for q in ("flamegraphs", "cold cache"):
        assert (
            "The cache is cold" in signed_in(member).get("/w/team/hypotheses/", {"search": q}).text
        )
        assert [api.get("/hypotheses", **{name: q})["total"] for name in ("q", "search")] == [1, 0]
    assert api.get("/hypotheses", search="ache is c")["total"] == 1


def test_it_says_when_it_ranked_only_the_latest(api, monkeypatch):
    monkeypatch.setattr(search, "MOST_RANKED", 2)
    for number in range(3):
        api.claim(f"Otters {number}")
    answer = api.get("/search", q="otters", limit=1, offset=1)
    assert (answer["total"], answer["truncated"]) == (2, True)
    assert [each["text"] for each in answer["items"]] == ["Otters 1"]


def test_old_evidence_is_on_the_page_that_its_link_opens(api, member):
    path = api.claim()
    for number in range(52):
        api.add_evidence(path, "neutral", content=f"Finding{number}x")
    for number in (0, 1, 2, 51):
        [url] = found(api, f"finding{number}x", "url")
        assert f'id="evidence-{number + 1}"' in signed_in(member).get(url).text
