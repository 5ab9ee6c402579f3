"""The real settings, pointed at a scratch folder. TEST_DATABASE=postgres picks the database."""

import atexit
import os
import shutil
import tempfile

from tests.support.server import SETTINGS

ON_POSTGRES = os.environ.get("TEST_DATABASE") == "postgres"

# A developer's own settings must never lead the tests to their real data.
for _name in set(SETTINGS) - {"DJANGO_SETTINGS_MODULE"}:
    os.environ.pop(_name, None)
os.environ["DATA_DIR"] = tempfile.mkdtemp(prefix="tracker-tests-")
atexit.register(shutil.rmtree, os.environ["DATA_DIR"], ignore_errors=True)
if ON_POSTGRES:
    # conftest.py starts the server and fills in its port.
    os.environ["DATABASE_URL"] = "postgres://postgres@127.0.0.1/postgres"
os.environ["LOG_REQUESTS"] = "false"
# Playwright keeps an event loop running in the tests' thread.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"

from config.settings import *  # noqa: E402, F403
from config.settings import DATA_DIR, DATABASES, INSTALLED_APPS, STATIC_ROOT, STORAGES  # noqa: E402

if not ON_POSTGRES:
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
    DATABASES["default"]["CONN_MAX_AGE"] = 0
# So that a test can turn single sign-on on.
INSTALLED_APPS.append("allauth.socialaccount.providers.openid_connect")
STATIC_ROOT.mkdir()
STORAGES["staticfiles"] = {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
