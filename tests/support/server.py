"""The real product as a separate process, on loopback."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = [sys.executable, str(ROOT / "manage.py")]
SETTINGS = [
    "DATA_DIR",
    "DATABASE_URL",
    "SECRET_KEY",
    "ALLOWED_HOSTS",
    "PUBLIC_URL",
    "TRUSTED_PROXIES",
    "EMAIL_URL",
    "EMAIL_FROM",
    "EMAIL_DELAY_SECONDS",
    "WEBHOOK_HOSTS",
    "PASSWORD_SIGN_IN",
    "SESSION_HOURS",
    "REQUIRE_SECOND_FACTOR",
    *(f"OIDC_{name}" for name in ("ISSUER", "CLIENT_ID", "CLIENT_SECRET", "NAME", "SCOPES")),
    *("OIDC_GROUPS", "OIDC_GROUPS_CLAIM"),
    "METRICS_TOKEN",
    "UNCLAIMED_QUOTA_MB",
    "DEBUG",
    "ANONYMOUS_KEYS_PER_HOUR",
    "REQUESTS_PER_MINUTE",
    "LOCK_WAIT_SECONDS",
    "ATTACHMENT_QUOTA_MB",
    "LOG_REQUESTS",
    "PROBE_SECONDS",
    *(f"INVESTIGATOR_{name}" for name in ("MODEL", "URL", "API_KEY", "ANSWER_SECONDS")),
    *(f"INVESTIGATOR_{name}" for name in ("ROUNDS", "SECONDS", "TOKENS")),
    "DJANGO_SETTINGS_MODULE",
]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Installation:
    """A data folder and the settings that go with it."""

    def __init__(self, folder, program=PROGRAM, **settings):
        self.folder = Path(folder)
        self.program = program
        inherited = {name: value for name, value in os.environ.items() if name not in SETTINGS}
        self.env = {**inherited, "DATA_DIR": str(folder), **settings}

    def start(self, *arguments, **options):
        command = [*self.program, *map(str, arguments)]
        return subprocess.Popen(command, env=self.env, text=True, **options)

    def run(self, *arguments, check=True, **settings):
        command = [*self.program, *map(str, arguments)]
        env = {**self.env, **settings}
        done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300)
        assert not (check and done.returncode), done.stderr
        return done

    def key(self, workspace="default", *flags):
        return self.run("key", "--workspace", workspace, *flags).stdout.strip()

    def serve(self, *flags, port=None, command=("serve", "--no-worker")):
        return Server(self, flags, port or free_port(), command)


class Server:
    def __init__(self, installation, flags, port, command):
        self.installation, self.port = installation, port
        self.url = f"http://127.0.0.1:{port}"
        installation.folder.parent.mkdir(parents=True, exist_ok=True)
        self.log = installation.folder.parent / f"server-{port}.log"
        with self.log.open("w") as log:
            self.process = installation.start(
                *command, "--port", port, *flags, stdout=log, stderr=log, start_new_session=True
            )
        self._wait_until_up()

    def _wait_until_up(self):
        give_up_at = time.monotonic() + 180
        while self.process.poll() is None and time.monotonic() < give_up_at:
            with suppress(OSError), urllib.request.urlopen(f"{self.url}/health", timeout=10):
                return
            time.sleep(0.1)
        self.kill()
        raise AssertionError(f"The server didn't start:\n{self.log.read_text()}")

    @property
    def setup_link(self):
        return re.search(r"http\S+/setup/\S+", self.log.read_text())[0]

    @property
    def workers(self):
        """Their process ids. Linux only."""
        lists = Path(f"/proc/{self.process.pid}/task").glob("*/children")
        return sorted(int(pid) for file in lists for pid in file.read_text().split())

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.kill()
