"""First runs, settings and packaging."""

import re
import stat
from functools import partial

import pytest

from tests.processes.conftest import at_once
from tests.support.agent import Agent
from tests.support.server import Installation


def test_first_commands_can_start_at_once_on_an_empty_folder(install_empty):
    installation = install_empty()
    superuser = ("createsuperuser", "--noinput", "--username", "operator", "--email", "")
    *printed, _ = at_once(
        *[partial(installation.run, "key", "--workspace", "Team")] * 2,
        partial(installation.run, *superuser),
    )
    assert all(re.fullmatch(r"he_[\w-]{43}\n", done.stdout) for done in printed)
    for private in (
        installation.folder,
        installation.folder / "secret_key",
        *installation.folder.glob("*.sqlite3"),
    ):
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
