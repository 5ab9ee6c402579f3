"""Every setting comes from the environment or the data folder's `.env`: see docs/settings.md."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tracker.method import groups, limits
from tracker.server import logs

from . import environment as env

SITE_DIR = Path(__file__).resolve().parent.parent
DATA_DIR = env.open_data_dir()
SETTING_PROBLEMS = env.problems

DEBUG = env.read("DEBUG", env.flag, False, "true or false")
SECRET_KEY = env.read(
    "SECRET_KEY", env.long_secret, "", "at least 50 random characters"
) or env.stored_secret(DATA_DIR)

# Addresses

PUBLIC_URL = env.read(
    "PUBLIC_URL", env.origin, "", "an address with no path, like https://tracker.example.com"
)
_hosts: list[str] = env.read("ALLOWED_HOSTS", env.host_names, [], "names with no scheme or port")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *_hosts]
if public_host := urlsplit(PUBLIC_URL).hostname:
    ALLOWED_HOSTS.append(f"[{public_host}]" if ":" in public_host else public_host)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
TRUSTED_PROXIES: list[Any] = env.read(
    "TRUSTED_PROXIES", env.networks, [], "addresses or networks, like 127.0.0.1,10.0.0.0/8"
)
if PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
SILENCED_SYSTEM_CHECKS = [
    "security.W005",  # HSTS for subdomains: they are not ours to bind
    "security.W008",  # the redirect to https is the job of the proxy that speaks it
    "security.W021",  # HSTS preloading is the domain owner's decision
]

# Limits

ANONYMOUS_KEYS_PER_HOUR = env.read("ANONYMOUS_KEYS_PER_HOUR", env.count, 20, "0 or more")
REQUESTS_PER_MINUTE = env.read("REQUESTS_PER_MINUTE", env.count, 6000, "0 or more")
LOCK_WAIT_SECONDS = env.read("LOCK_WAIT_SECONDS", env.count, 10, "0 or more") or 0.001
ATTACHMENT_QUOTA_MB = env.read("ATTACHMENT_QUOTA_MB", env.count, 1024, "0 or more")
UNCLAIMED_QUOTA_MB = env.read("UNCLAIMED_QUOTA_MB", env.count, 32, "0 or more")
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.BODY_BYTES

# The investigator

PROBE_SECONDS = env.read("PROBE_SECONDS", env.positive, 30, "1 or more")
INVESTIGATOR_MODEL = env.read(
    "INVESTIGATOR_MODEL", env.model_name, "", "like anthropic:NAME or openai:NAME"
)
INVESTIGATOR_URL = env.read("INVESTIGATOR_URL", env.web_address, "", "like http://host:8080/v1")
INVESTIGATOR_API_KEY = env.read("INVESTIGATOR_API_KEY", str, "", "text")
INVESTIGATOR_ANSWER_SECONDS = env.read(
    "INVESTIGATOR_ANSWER_SECONDS", env.positive, 120, "1 or more"
)
INVESTIGATOR_BUDGET = {
    name: env.read(f"INVESTIGATOR_{name.upper()}", env.positive, default, "1 or more")
    for name, default in {"rounds": 5, "seconds": 1_200, "tokens": 300_000}.items()
}
# By queue. Runs take minutes, so they have their own and can't hold up the short tasks.
WORKER_THREADS = {"default": 2, "surveys": 2, "runs": 4, "imports": 1}
TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend", "QUEUES": list(WORKER_THREADS)}}

# Database

_database: dict[str, Any] = env.read(
    "DATABASE_URL",
    env.database,
    {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "tracker.sqlite3"},
    "like postgres://user:password@host/name or sqlite:////path/to/file",
)
HAS_DATABASE_URL = bool(env.read("DATABASE_URL", str, "", "text"))
if "sqlite" in _database["ENGINE"]:
    _database["CONN_MAX_AGE"] = None
    _options: dict[str, Any] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": LOCK_WAIT_SECONDS,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
else:
    from tracker.server.postgresql import LimitedConnection

    _database["CONN_HEALTH_CHECKS"] = True
    _options = {
        # Left to itself the pool would retry ever more rarely, and notice a recovery minutes late.
        "pool": {
            "min_size": 1,
            "max_size": 10,
            "timeout": 5,
            "reconnect_timeout": 2,
            "connection_class": LimitedConnection,
        },
        "connect_timeout": 5,
    }
DATABASES = {"default": {**_database, "OPTIONS": {**_options, **_database.get("OPTIONS", {})}}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
# In the database, so that every worker and machine counts the same failed sign-ins.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "tracker_cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

# Application

INSTALLED_APPS = [
    "tracker",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "django_htmx",
    "django_tasks_db",
    "template_partials.apps.SimpleAppConfig",
]
MIDDLEWARE = [
    "tracker.api.middleware.json_everywhere",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "tracker.server.middleware.watch_requests",
    "tracker.web.middleware.PageMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "tracker.web.accounts.guard.SessionGuard",
]
ROOT_URLCONF = f"{__package__}.urls"
WSGI_APPLICATION = f"{__package__}.wsgi.application"
USE_I18N = False
TIME_ZONE = "UTC"

_loaders = [
    "django.template.loaders.filesystem.Loader",
    "django.template.loaders.app_directories.Loader",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [SITE_DIR / "templates"],
        "OPTIONS": {
            "loaders": [
                (
                    "template_partials.loader.Loader",
                    [("django.template.loaders.cached.Loader", _loaders)],
                )
            ],
            "builtins": [
                "template_partials.templatetags.partials",
                "tracker.web.template_tags",
                "tracker.web.file_tags",
                "tracker.web.account_tags",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"

STATIC_URL = "/static/"
STATIC_ROOT = DATA_DIR / "static"
STATICFILES_DIRS = [SITE_DIR / "static"]
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "whitenoise.storage.CompressedManifestStaticFilesStorage"},
}

# Accounts

AUTH_USER_MODEL = "tracker.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{validator}"}
    for validator in (
        "UserAttributeSimilarityValidator",
        "MinimumLengthValidator",
        "CommonPasswordValidator",
        "NumericPasswordValidator",
    )
]
LOGIN_URL = ACCOUNT_LOGOUT_REDIRECT_URL = "/accounts/login/"
LOGIN_REDIRECT_URL = "/"
ACCOUNT_ADAPTER = "tracker.web.accounts.passwords.AccountAdapter"
ACCOUNT_FORMS = {
    "login": "tracker.web.accounts.passwords.SignInForm",
    "change_password": "tracker.web.accounts.passwords.ChangePasswordForm",
    "reset_password_from_key": "tracker.web.accounts.passwords.NewPasswordForm",
}
ACCOUNT_LOGIN_METHODS = {"username"}
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[Hypothesis Tracker] "
ACCOUNT_SESSION_REMEMBER = True
PASSWORD_SIGN_IN = env.read("PASSWORD_SIGN_IN", env.flag, True, "true or false")
SESSION_HOURS = env.read("SESSION_HOURS", env.positive, 14 * 24, "1 or more")
SESSION_COOKIE_AGE = SESSION_HOURS * 3600
# Cookies are shared across ports, so other Django sites on localhost must not share our names.
SESSION_COOKIE_NAME = "tracker_session"
CSRF_COOKIE_NAME = "tracker_csrf"
CSRF_FAILURE_VIEW = "tracker.web.errors.csrf_failure"

REQUIRE_SECOND_FACTOR = env.read(
    "REQUIRE_SECOND_FACTOR", env.second_factor_rule, "nobody", "true, false or passwords"
)
MFA_ADAPTER = "tracker.web.accounts.second_factor.SecondFactorAdapter"
MFA_FORMS = {
    "authenticate": "tracker.web.accounts.second_factor.CodeForm",
    "activate_totp": "tracker.web.accounts.second_factor.FirstCodeForm",
}
MFA_TOTP_ISSUER = "Hypothesis Tracker"
MFA_TOTP_TOLERANCE = 1
MFA_ALLOW_UNVERIFIED_EMAIL = True
# We ask for a recent sign-in instead, which someone with no password can also give.
MFA_REAUTHENTICATION_REQUIRED = False

OIDC_ISSUER = env.read("OIDC_ISSUER", env.issuer, "", "an https address")
OIDC_NAME = env.read("OIDC_NAME", str, "single sign-on", "text")
OIDC_GROUPS: list[groups.Grant] = env.read(
    "OIDC_GROUPS", groups.read_grants, [], "like sre=default:admin,staff=default:viewer"
)
OIDC_GROUPS_CLAIM = env.read("OIDC_GROUPS_CLAIM", str, "groups", "text")
_provider = {
    "provider_id": "sso",
    "client_id": env.read("OIDC_CLIENT_ID", str, "", "text"),
    "secret": env.read("OIDC_CLIENT_SECRET", str, "", "text"),
    "settings": {
        "server_url": OIDC_ISSUER,
        "scope": env.read("OIDC_SCOPES", str, "openid profile email", "text").split(),
        "oauth_pkce_enabled": True,
    },
}
SOCIALACCOUNT_ADAPTER = "tracker.web.accounts.single_sign_on.ProviderAdapter"
SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_provider]}}
if OIDC_ISSUER:
    INSTALLED_APPS.append("allauth.socialaccount.providers.openid_connect")
    if not (_provider["client_id"] and _provider["secret"]):
        env.problems.append("OIDC_ISSUER needs OIDC_CLIENT_ID and OIDC_CLIENT_SECRET.")
elif not PASSWORD_SIGN_IN:
    env.problems.append("PASSWORD_SIGN_IN can be false only with OIDC_ISSUER set.")

_mail: dict[str, Any] = env.read(
    "EMAIL_URL", env.mail_server, {}, "like smtp+tls://user:password@host:587"
)
CAN_SEND_MAIL = bool(_mail)
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = env.read("EMAIL_FROM", str, f"tracker@{public_host or 'localhost'}", "text")
EMAIL_DELAY_SECONDS = env.read("EMAIL_DELAY_SECONDS", env.count, 60, "0 or more")
globals().update(_mail)
WEBHOOK_HOSTS: list[str] = env.read(
    "WEBHOOK_HOSTS", env.hosts_and_ports, [], "hosts with no scheme, like hooks.slack.com,bot:8080"
)

METRICS_TOKEN = env.read("METRICS_TOKEN", env.long_token, "", "at least 20 random characters")
METRICS_DIR = DATA_DIR / "metrics"

_logs_requests = env.read("LOG_REQUESTS", env.flag, True, "true or false")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": logs.JsonFormatter}},
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "formatter": "json",
            "filters": [logs.has_something_to_add],
        }
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "tracker.requests": {"level": "INFO" if _logs_requests else "WARNING"},
    },
}
