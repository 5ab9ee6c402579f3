import re
from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

from tests.conftest import configure, make_key
from tests.support.agent import Agent
from tests.support.snapshot import everything_stored
from tracker.method.errors import InvalidField
from tracker.models import ApiKey

pytestmark = pytest.mark.django_db
nobody = Agent(None)


def ask(agent, **body):
    return agent.send("POST", "/keys", body or None)


def test_an_anonymous_key_opens_a_new_workspace_and_is_stored_hashed():
    response = ask(nobody)
    issued = response.json()
    assert (response.status_code, response["Cache-Control"]) == (201, "no-store")
    assert re.fullmatch(r"he_[\w-]{43}", issued["key"])
    assert issued["key"] not in str(everything_stored())
    bearer = nobody.send("GET", "/workspace", headers={"Authorization": f"Bearer {issued['key']}"})
    assert (bearer.json()["tenant_id"], bearer.json()["join_by_id"]) == (issued["tenant_id"], True)
    assert issued["tenant_id"] not in bearer.json()["url"]


def test_every_refusal_to_join_looks_the_same(team, stranger):
    reader = Agent(make_key(team, scope="read").secret)
    answers = [
        ask(nobody, tenant_id=str(uuid4())),
        *(ask(caller, tenant_id=str(team.tenant_id)) for caller in (nobody, reader, stranger)),
    ]
    assert len({(answer.status_code, answer.content) for answer in answers}) == 1
    assert answers[0].status_code == 404
    assert reader.get("/workspace")["tenant_id"] is None


@pytest.mark.parametrize("ending", ["revoked", "expired"])
def test_joining_by_id_ends_with_any_key(team, ending):
    configure(team, join_by_id=True)
    joined = ask(nobody, tenant_id=str(team.tenant_id)).json()
    if ending == "revoked":
        Agent(joined["key"]).delete(f"/keys/{joined['id']}")
    else:
        ApiKey.objects.update(expires_at=timezone.now())
    assert ending in Agent(joined["key"]).get("/hypotheses", 401)["detail"]
    assert ask(nobody, tenant_id=str(team.tenant_id)).status_code == 404
    configure(team, join_by_id=True)
    assert ask(nobody, tenant_id=str(team.tenant_id)).status_code == 201


def test_an_issued_key_inherits_and_is_revoked_with_its_issuer(api, team, member):
    root = make_key(team, owner=member.username, expires_at=timezone.now() + timedelta(days=1))
    child = ask(Agent(root.secret), tenant_id=str(team.tenant_id)).json()
    grandchild = ask(Agent(child["key"]), tenant_id=str(team.tenant_id)).json()
    listed = api.get("/keys")["items"]
    assert len({(key["owner"], key["expires_at"]) for key in listed[:3]}) == 1
    assert "key" not in listed[0]
    for caller in (api, Agent(child["key"])):
        caller.delete(f"/keys/{root.key.id}", 403)
    Agent(root.secret).delete(f"/keys/{child['id']}")
    Agent(grandchild["key"]).get("/keys", 401)
    Agent(root.secret).get("/keys")


@pytest.mark.parametrize(
    "name", ["researcher", "RESEARCHER", " Researcher ", "ｒesearcher", "re\u200bsearcher"]
)
def test_no_key_acts_as_a_member_who_does_not_own_it(api, team, member, name):
    path = api.claim()
    insight = api.post("/insights", channel="a", insight_type="bias", content="x")["id"]
    impostor = api.named(name)
    impostor.post("/hypotheses", 403, statement="x")
    impostor.patch(path, 403, context="x")
    impostor.delete(path, 403)
    api.patch(f"/insights/{insight}", 403, content="y", updated_by=name)
    api.post("/inbox/ack", 403, agent=name, event_ids=[])
    api.post(f"/agents/{name}/heartbeat", 403)
    with pytest.raises(InvalidField, match="is a member"):
        make_key(team, label=name)
    labelled = ask(api, tenant_id=str(team.tenant_id), label=name).json()["key"]
    assert Agent(labelled).send("DELETE", path).status_code == 403
    Agent(make_key(team, owner=member.username).secret, name).claim()


def test_a_key_never_outranks_its_owner(team, viewer, api):
    path, theirs = api.claim(), Agent(make_key(team, owner=viewer.username).secret)
    theirs.post(f"{path}/comments", content="May comment")
    theirs.add_evidence(path, expect=403)
    viewer.is_active = False
    viewer.save()
    theirs.get(path, 401)


def test_anonymous_keys_are_limited_by_address(settings, client):
    settings.ANONYMOUS_KEYS_PER_HOUR = 2
    same_subscriber = ["2001:db8::1", "2001:db8::2", "2001:db8::3"]
    answers = [
        client.post("/api/v1/keys", "", "application/json", REMOTE_ADDR=a) for a in same_subscriber
    ]
    assert [answer.status_code for answer in answers] == [201, 201, 429]
    assert 3500 < int(answers[2]["Retry-After"]) <= 3600
    assert ask(nobody).status_code == 201
    settings.ANONYMOUS_KEYS_PER_HOUR = 0
    assert ask(nobody).status_code == 403


def test_one_keys_flood_leaves_others_alone(settings, api, stranger):
    settings.REQUESTS_PER_MINUTE = 3
    # Seven, because the minute may turn over once on the way.
    answers = [api.send("GET", "/agents") for _ in range(7)]
    refused = next(answer for answer in answers if answer.status_code == 429)
    assert 1 <= int(refused["Retry-After"]) <= 60
    stranger.get("/agents")


def test_last_use_is_stored_at_most_once_a_minute(api):
    api.get("/agents")
    first = ApiKey.objects.get().last_used_at
    api.get("/agents")
    assert first
    assert ApiKey.objects.get().last_used_at == first
