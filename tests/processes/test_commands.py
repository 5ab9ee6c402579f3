"""First runs, settings and packaging."""

import re
import stat
import subprocess
import sys
import zipfile
from functools import partial

import pytest
import requests

from tests.processes.conftest import at_once
from tests.support.agent import Agent
from tests.support.server import ROOT, Installation


def test_first_commands_can_start_at_once_on_an_empty_folder(install):
    installation = install()
    superuser = ("createsuperuser", "--noinput", "--username", "operator", "--email", "")
    *printed, _ = at_once(
        *[partial(installation.run, "key", "--workspace", "Team")] * 2,
        partial(installation.run, *superuser),
    )
    assert all(re.fullmatch(r"he_[\w-]{43}\n", done.stdout) for done in printed)
    for private in (installation.folder, installation.folder / "secret_key"):
        assert not stat.S_IMODE(private.stat().st_mode) & 0o077
    with installation.serve() as server:
        assert "/setup/" not in server.log.read_text()
        assert Agent(printed[0].stdout.strip(), url=server.url).get("/keys")["total"] == 2
        busy = installation.run("serve", "--port", server.port, check=False)
        assert (busy.returncode, "--port" in busy.stderr) == (1, True)


@pytest.mark.once
def test_each_bad_setting_is_explained(tmp_path):
    bad = {
        "DATABASE_URL": "mysql://user:hunter2@host/db",
        "PUBLIC_URL": "tracker.example.org",
        "ALLOWED_HOSTS": "https://example.org",
        "TRUSTED_PROXIES": "nginx",
        "EMAIL_URL": "mail.example.org",
        "SECRET_KEY": "short",
        "REQUESTS_PER_MINUTE": "-1",
    }
    (tmp_path / ".env").write_text("ANONYMOUS_KEYS_PER_HOUR=many\r\n", encoding="utf-8-sig")
    failed = Installation(tmp_path, **bad).run("key", check=False)
    assert (failed.returncode, failed.stdout) == (1, "")
    assert all(f"{name} must be" in failed.stderr for name in [*bad, "ANONYMOUS_KEYS_PER_HOUR"])
    assert "Traceback" not in failed.stderr
    assert "hunter2" not in failed.stderr


@pytest.mark.once
def test_the_wheel_runs_outside_the_checkout(tmp_path):
    def uv(*arguments):
        subprocess.run(
            [sys.executable, "-m", "uv", "--quiet", *map(str, arguments)], check=True, cwd=tmp_path
        )

    uv("build", "--wheel", "--out-dir", tmp_path, ROOT)
    [wheel] = tmp_path.glob("*.whl")
    top_level = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert {name for name in top_level if "dist-info" not in name} == {"tracker"}
    uv("venv", "--python", sys.executable, "env")
    uv("pip", "install", "--python", "env", "-c", ROOT / "constraints.txt", wheel)
    installed = Installation(tmp_path / "data", [str(tmp_path / "env/bin/hypothesis-tracker")])
    with installed.serve("--workers", 1) as server:
        page = requests.get(server.setup_link)
        assets = re.findall(r'(?:href|src)="(/static/[^"#]+)', page.text)
        assert len(set(assets)) == 6
        for asset in assets:
            assert "immutable" in requests.get(server.url + asset).headers["Cache-Control"]
        Agent(installed.key(), url=server.url).claim()
