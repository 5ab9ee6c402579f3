"""The installed program, in a clean environment outside the checkout."""

import json
import re
import subprocess
import sys
import zipfile

import pytest
import requests

from tests.support.agent import Agent
from tests.support.server import ROOT, Installation

pytestmark = pytest.mark.once
HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "test", "version": "1"},
}


def uv(folder, *arguments):
    command = [sys.executable, "-m", "uv", "--quiet", *map(str, arguments)]
    subprocess.run(command, check=True, cwd=folder)


def wheel(folder):
    uv(folder, "build", "--wheel", "--out-dir", folder, ROOT)
    [built] = folder.glob("*.whl")
    top_level = {name.split("/")[0] for name in zipfile.ZipFile(built).namelist()}
    assert {name for name in top_level if "dist-info" not in name} == {"tracker"}
    return built


def git_url(folder):
    """Of a repository of its own, so that it holds the files as they are now."""
    git = ["git", f"--git-dir={folder}/repository", "-c", "user.name=t", "-c", "user.email=t@t"]
    subprocess.run([*git, "init", "--quiet", "--bare"], check=True)
    for step in (["add", "."], ["commit", "--quiet", "--message", "All"]):
        subprocess.run([*git, f"--work-tree={ROOT}", *step], check=True, cwd=ROOT)
    return f"git+{folder.as_uri()}/repository"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_it_serves_pages_and_rest_and_starts_mcp(package, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    uv(tmp_path, "venv", "--python", sys.executable, "env")
    constraints = ("-c", ROOT / "constraints.txt")
    uv(tmp_path, "pip", "install", "--python", "env", *constraints, package(tmp_path))
    installed = Installation(tmp_path / "data", [str(tmp_path / "env/bin/hypothesis-tracker")])
    with installed.serve("--workers", 1) as server:
        page = requests.get(server.setup_link)
        assets = re.findall(r'(?:href|src)="(/static/[^"#]+)', page.text)
        assert len(set(assets)) == 8
        for asset in assets:
            assert "immutable" in requests.get(server.url + asset).headers["Cache-Control"]
        Agent(installed.key(), url=server.url).claim()
    with installed.start("mcp", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as mcp:
        hello = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}
        print(json.dumps(hello), file=mcp.stdin, flush=True)
        answer = json.loads(mcp.stdout.readline())
    assert answer["result"]["serverInfo"]["name"] == "hypothesis-tracker"
