"""The README's commands, as written, but for the port."""

import re
import shlex
import subprocess

import pytest

from tests.support.agent import Agent
from tests.support.server import ROOT, SETTINGS, Installation

pytestmark = pytest.mark.once


def test_the_readmes_commands_work(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    first, *others = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    run, test, everything = (shlex.split(line, comments=True) for line in first.splitlines())
    assert everything == [*test, "--all"]
    installation = Installation(tmp_path / "data", run)
    with installation.serve(command=()) as server:
        assert "/setup/?token=" in server.setup_link
        script = "".join(others).replace(":8000", f":{server.port}") + "echo; echo $HYPOTHESIS_KEY"
        printed = subprocess.check_output(["sh", "-ec", script], env=installation.env, text=True)
        assert Agent(printed.split()[-1], url=server.url).get("/hypotheses")["total"] == 1
    assert b" passed" in subprocess.check_output([*test, "-q", "tests/method/test_groups.py"])


def test_every_link_in_the_docs_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        prose = re.sub(r"`!\[.*?`", "", page.read_text())
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                assert anchor in [each.lower().replace(" ", "-") for each in headings], anchor


def test_every_setting_is_documented():
    read = re.findall(r'env\.read\(\s*"(\w+)"', (ROOT / "config/settings.py").read_text())
    documented = (ROOT / "docs/settings.md").read_text()
    assert set(read) <= set(SETTINGS)
    assert [name for name in SETTINGS if f"`{name}`" not in documented] == [
        "DJANGO_SETTINGS_MODULE"
    ]
