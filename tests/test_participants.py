"""Each name in a workspace is a row, which knows what kind of author it is."""

import json

import pytest

from tests.conftest import make_key, make_member, signed_in
from tests.support.agent import Agent
from tests.support.person import PASSWORD
from tests.test_calibration import load
from tests.test_releases import RELEASES, unpack
from tracker.access.people import actor_of_user
from tracker.actions import members, people
from tracker.method.errors import InvalidField
from tracker.models import InboxItem, User


def kinds(team):
    return dict(team.participants.values_list("name", "kind"))


def test_members_agents_and_imported_names_are_told_apart(api, team, member, superuser, tmp_path):
    load(
        tmp_path,
        [("Rain", 0.5, 1, "old-hand"), ("Snow", 0.5, 1, "bot")],
        "statement,p,outcome,author",
    )
    api.named("bot").claim()
    signed_in(superuser).post("/w/team/capture/", {"statement": "It is DNS"})
    assert kinds(team) == {
        "researcher": "person",
        "operator": "person",
        "old-hand": "imported",
        "bot": "agent",
    }
    assert team.participants.get(name="operator").user == superuser


def test_an_agent_is_known_by_each_key_that_it_has_used(api, team):
    second = make_key(team, label="second")
    for agent in (api, api, Agent(second.secret)):
        agent.claim()
    keys = team.participants.get(name="agent").keys
    assert sorted(keys.values_list("label", flat=True)) == ["second", "the-key"]


def test_a_refused_write_enrols_nobody(api, team):
    api.named("newcomer").post("/channels", 422, name="ops")
    assert kinds(team) == {}


def test_a_new_member_takes_an_imported_name_but_not_an_agents(api, team, admin, client, tmp_path):
    load(tmp_path, [("Rain", 0.5, 1, "old-hand")], "statement,p,outcome,author")
    api.named("Bot").claim()
    make_member(team, "old-hand", "member")
    assert kinds(team)["old-hand"] == "person"
    token = people.invite(actor_of_user(admin, "team"), people.NewInvitation()).token
    typed = {"username": "bot", "password1": PASSWORD, "password2": PASSWORD}
    assert (
        "An agent in this workspace writes as bot"
        in client.post(f"/join/?token={token}", typed).text
    )
    assert not User.objects.filter(username="bot").exists()
    with pytest.raises(InvalidField):
        make_member(team, "BOT", "member")


def test_a_name_whose_keys_stayed_on_another_server_can_be_taken(api, team):
    api.named("lead").claim()
    team.participants.get(name="lead").keys.clear()
    make_member(team, "lead", "member")
    assert kinds(team)["lead"] == "person"


def test_a_former_members_name_stays_theirs(api, team, admin, member):
    api.named("Researcher").post("/hypotheses", 403, statement="x")
    members.remove_member(actor_of_user(admin, "team"), member.memberships.get().id)
    api.named("researcher").post("/hypotheses", 403, statement="x")
    assert kinds(team)["researcher"] == "person"


def test_an_item_about_an_investigation_stays_out_of_the_released_inbox(api, team):
    api.post("/investigations", question="Why?")
    event = team.event_set.get()
    InboxItem.objects.create(
        workspace=team,
        event=event,
        investigation=event.investigation,
        recipient="agent",
        priority=0,
    )
    assert (api.inbox(), api.step("inbox")) == ([], [])
    [item] = json.loads(api.send("GET", "/export").getvalue())["inbox_items"]
    assert (item["hypothesis_id"], item["investigation_id"]) == (None, str(event.investigation_id))


@pytest.mark.parametrize(
    ("file", "command"),
    [("database.sqlite3.gz", ["restore"]), ("export.json.gz", ["import", "--workspace", "demo"])],
)
def test_the_first_release_gets_its_participants_and_comments(install, tmp_path, file, command):
    installation = install()
    installation.run(*command, unpack(RELEASES / "1.0.0" / file, tmp_path / "file"))
    listing = "print(dict(Participant.objects.values_list('name', 'kind')))"
    found = installation.run("shell", "-v0", "-c", listing).stdout
    for pair in ("'on-call': 'person'", "'triage-agent': 'agent'", "'investigator': 'agent'"):
        assert pair in found
    exported = json.loads(installation.run("export", "--workspace", "demo").stdout)
    [event] = [each for each in exported["events"] if each["event_type"] == "comment_added"]
    [comment] = exported["comments"]
    assert (comment["id"], comment["content"]) == (event["id"], event["data"]["content"])
