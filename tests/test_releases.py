"""The two promises, against every release in tests/releases."""

import gzip
import json
from copy import deepcopy
from pathlib import Path

import pytest

from tests.support import contracts
from tests.support.person import sign_in
from tests.support.server import Installation
from tracker import __version__

RELEASES = Path(__file__).parent / "releases"


@pytest.fixture(params=sorted(RELEASES.iterdir()), ids=lambda folder: folder.name)
def release(request):
    return request.param


def unpack(file, to):
    to.parent.mkdir(exist_ok=True)
    to.write_bytes(gzip.decompress(file.read_bytes()))
    return to


def read(release, name):
    return json.loads(gzip.decompress((release / f"{name}.json.gz").read_bytes()))


def holds(new, old):
    """Later releases may add fields and tables, and change nothing."""
    if isinstance(old, dict):
        return all(name in new and holds(new[name], value) for name, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def assert_whole(installation, release):
    exported = json.loads(installation.run("export", "--workspace", "demo").stdout)
    released = read(release, "export")
    del released["version"]
    assert [
        name for name, rows in released.items() if not rows or not holds(exported[name], rows)
    ] == []
    assert "All agree" in installation.run("verify").stdout


@pytest.mark.once
def test_its_database_opens_whole(release, tmp_path):
    unpack(release / "database.sqlite3.gz", tmp_path / "data/tracker.sqlite3")
    installation = Installation(tmp_path / "data")
    assert_whole(installation, release)
    with installation.serve("--workers", 1) as server:
        session, _ = sign_in(server)
        assert "Roblox" in session.get(f"{server.url}/w/demo/similar/?question=Consul").text
        assert "<mark>holiday</mark>" in session.get(f"{server.url}/w/demo/search/?q=holid").text


@pytest.mark.parametrize(
    ("file", "command"),
    [("database.sqlite3.gz", ["restore"]), ("export.json.gz", ["import", "--workspace", "demo"])],
)
def test_its_backup_and_its_export_load_whole(release, install, tmp_path, file, command):
    installation = install()
    installation.run(*command, unpack(release / file, tmp_path / "file"))
    assert_whole(installation, release)


def test_this_version_is_among_them():
    assert (RELEASES / __version__).is_dir()


def test_no_route_tool_flag_or_setting_is_broken(release):
    today = contracts.current()
    released = {name: read(release, name) for name in today}
    assert list(contracts.breaking_changes(released, today)) == []


def schema(of, name):
    return of["openapi"]["components"]["schemas"][name]


def statement(of):
    return schema(of, "CreateHypothesis")["properties"]["statement"]


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (lambda c: c["names"].remove("serve --demo"), "serve --demo: gone"),
        (lambda c: c["openapi"]["paths"].pop("/api/v1/recall"), "GET /api/v1/recall: gone"),
        (lambda c: c["mcp-tools"].pop("hypothesis_list"), "hypothesis_list: gone"),
        (
            lambda c: c["mcp-tools"]["hypothesis_create"]["input"]["required"].append("tags"),
            "newly required",
        ),
        (
            lambda c: c["mcp-tools"]["hypothesis_create"]["output"]["properties"].pop("id"),
            "id: gone",
        ),
        (lambda c: schema(c, "Evidence")["properties"].pop("source"), "source: gone"),
        (
            lambda c: schema(c, "Evidence")["properties"]["strength"].update(type="string"),
            "newly given",
        ),
        (lambda c: schema(c, "EvidenceType")["enum"].pop(), "a value is gone"),
        (lambda c: statement(c).update(maxLength=10), "tighter"),
        (lambda c: statement(c).update(maxLength=10**6), None),
        (lambda c: schema(c, "Evidence")["properties"].update(more={"type": "string"}), None),
    ],
)
def test_the_comparison_tells_a_break_from_an_addition(change, told):
    old = contracts.current()
    new = deepcopy(old)
    change(new)
    found = " ".join(contracts.breaking_changes(old, new))
    assert told in found if told else not found
