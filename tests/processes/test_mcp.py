"""The official client against the real program, over both transports."""

import json
import os
import re
import shutil
import subprocess
from contextlib import ExitStack
from functools import partial
from itertools import pairwise

import pytest
import requests
import yaml

from tests.processes.conftest import at_once
from tests.support.agent import id_of
from tests.support.mcp_client import over_http, over_stdio
from tests.support.old_server import OldDatabase

# What hypothesis-tracker-mcp 1.0.1 gives: confidence, type, weight, and confidence after.
VALUES = [
    (0.5, "supporting", None, 0.65),
    (0.4, "supporting", 0.7, 0.652),
    (0.652, "supporting", 0.9, 0.83992),
    (0.98, "supporting", 1, 0.99),
    (0.5, "contradicting", 0.8, 0.26),
    (0.02, "contradicting", 1, 0.01),
    (0.9, "neutral", 1, 0.876),
]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_the_old_servers_values_over_each_transport(two_servers, pair, transport, mode):
    server = two_servers[0]
    connecting = (
        over_stdio(server.installation, "--workspace", "races", mode=mode)
        if transport == "stdio"
        else over_http(server.url, pair[0].key, mode)
    )
    with connecting as mcp:
        mcp.ask("list_tools")
        for before, kind, weight, after in VALUES:
            claim = mcp.create(confidence=before)
            added = mcp.add_evidence(claim, kind, **({"weight": weight} if weight else {}))
            assert added["confidence_change"] == {
                "before": before,
                "after": after,
                "delta": round(after - before, 4),
            }
    # A stateless request from an older client doesn't carry the client's name.
    author = pair[0].key[:11] if (transport, mode) == ("http", "legacy") else "test-client"
    assert pair[1].get(f"/hypotheses/{claim}")["created_by"] == author


def test_four_stdio_processes_and_the_server_lose_no_update(two_servers, pair):
    path = pair[0].claim(confidence=0.5)

    def write(find):
        for number in range(40):
            find(("supporting", "contradicting")[number % 2])

    with ExitStack() as stack:
        flags = ("--workspace", "races", "--agent")
        clients = [
            stack.enter_context(over_stdio(two_servers[0].installation, *flags, f"mcp-{n}"))
            for n in range(4)
        ]
        writers = [partial(client.add_evidence, id_of(path)) for client in clients]
        at_once(
            *(
                partial(write, add)
                for add in [*writers, partial(pair[0].add_evidence, path, auto_update=True)]
            )
        )
    chain = pair[0].get(f"{path}/evidence", limit=500)["items"][::-1]
    assert (len(chain), len({item["created_by"] for item in chain})) == (200, 5)
    assert all(
        one["confidence_after"] == after["confidence_before"] for one, after in pairwise(chain)
    )


@pytest.mark.once
def test_as_a_first_command_it_prints_only_protocol_and_loads_no_web(install_empty, tmp_path):
    old = OldDatabase(tmp_path / ".hypothesis-tracker/data.db")
    old.create("hyp_a")
    old.close()
    installation = install_empty(HOME=str(tmp_path), PYTHONPROFILEIMPORTTIME="1")
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "raw", "version": "1"},
    }

    def greet():
        with (tmp_path / "stderr").open("w+") as errors:
            process = installation.start(
                "mcp", stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors
            )
            print(
                json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
                file=process.stdin,
                flush=True,
            )
            assert (
                json.loads(process.stdout.readline())["result"]["serverInfo"]["name"]
                == "hypothesis-tracker"
            )
            assert (process.communicate(timeout=30)[0], process.returncode) == ("", 0)
            errors.seek(0)
            return errors.read()

    assert f'import "{old.path}"' in greet()
    installation.run("import", old.path)
    told = greet()
    assert str(old.path) not in told
    assert not re.search(r"\| +(tracker\.(web|api|admin)|ninja|granian|markdown_it)\b", told)


@pytest.mark.skipif(
    not (shutil.which("curl") and shutil.which("jq")), reason="curl or jq is missing"
)
def test_the_skill_is_valid_and_every_example_in_it_runs(two_servers):
    url = two_servers[0].url
    files = [
        requests.get(f"{url}/{name}").text
        for name in ("SKILL.md", "references/REFERENCE.md", "references/HEARTBEAT.md")
    ]
    front = yaml.safe_load(files[0].split("---")[1])
    assert (front["name"], len(front["description"]) <= 1024) == ("hypothesis-tracker", True)
    assert front["metadata"] == requests.get(f"{url}/api/v1/skill/version").json()
    assert all(len(text.splitlines()) < 500 for text in files)
    examples = [block for text in files for block in re.findall(r"```sh\n(.*?)```", text, re.S)]
    # Every answer also goes to stderr, since the examples pipe some of them away.
    strict = 'set -euo pipefail\ncurl() { command curl --fail-with-body "$@" | tee /dev/stderr; }\n'
    env = {name: value for name, value in os.environ.items() if name != "HYPOTHESIS_KEY"}
    done = subprocess.run(
        ["bash", "-c", strict + "".join(examples)], capture_output=True, text=True, env=env
    )
    assert done.returncode == 0, done.stderr[-1000:]
    assert not re.search(r'unknown_field|"code":"gate_|"detail":\[', done.stderr)
    assert '"verdict":"supported"' in done.stderr
