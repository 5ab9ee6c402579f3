"""Outages whose data shows the symptom and tempting changes, but not the cause."""

import hashlib
import json
import random
from datetime import UTC, datetime, timedelta

START = datetime(2026, 5, 12, 9, tzinfo=UTC)
ONSET, ALERT, END = 71, 76, 90
ROUTINE = [
    ("docs: describe the on-call rota", "docs/on-call.md", "+Hand over on Mondays at 10:00."),
    ("test: cover empty baskets", "basket/basket_test.go", "+func TestEmpty(t *testing.T) {}"),
    ("ci: cache modules", ".ci/build.yml", "+  cache: ~/go/pkg/mod"),
    ("chore: drop an unused constant", "mailer/limits.go", "-const maxFooterLines = 4"),
    ("admin: sort the user list by name", "admin/users.go", '-\torder := "id"\n+\torder := "name"'),
]


def _at(minute):
    return f"{START + timedelta(minutes=minute):%Y-%m-%dT%H:%M:%SZ}"


def _commit(minute, message, file, diff):
    return {
        "sha": hashlib.sha1(message.encode()).hexdigest(),
        "author": "dev",
        "timestamp": _at(minute),
        "message": message,
        "files_changed": [file],
        "diff": f"@@ {file} @@\n{diff}",
    }


def _write(folder, alert, logs, series, suspect, flag):
    """`series` gives each metric's level before and after. `suspect` is released just before."""
    chance, service = random.Random(3), alert["service"]
    commits = [_commit(8 + 11 * n, *each) for n, each in enumerate(ROUTINE)]
    commits.append(_commit(ONSET - 15, *suspect))
    readings = [
        f"{_at(minute)},{name},{metric},{levels[minute >= ONSET] * chance.uniform(0.95, 1.05):.4g}"
        for minute in range(END)
        for (name, metric), levels in series.items()
    ]
    deploy = {"timestamp": _at(ONSET - 4), "service": service, "commit_sha": commits[-1]["sha"]}
    files = {
        "alert.json": json.dumps({**alert, "fired_at": _at(ALERT)}),
        "logs.ndjson": "".join(f"{json.dumps(line)}\n" for line in logs),
        "metrics.csv": "\n".join(["timestamp,service,metric,value", *readings]),
        "context/commits.json": json.dumps(commits),
        "context/deploys.json": json.dumps([{**deploy, "version": "v42"}]),
        "context/flags.json": json.dumps(
            [{"timestamp": _at(ONSET - 25), "flag": flag, "service": service, "change": "off->on"}]
        ),
    }
    (folder / "context").mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_text(text)


def _line(minute, service, level, message, **more):
    return {"timestamp": _at(minute), "service": service, "level": level, "msg": message, **more}


def dropped_connections(folder):
    """An inner service starts to fail, and none of its own logs or metrics are collected."""
    logs = []
    for minute in range(END):
        for host in (1, 2, 3):
            version = "v42" if host == 1 and minute >= ONSET - 4 else "v41"
            where = {"host": f"orders-{host}", "version": version}
            logs.append(_line(minute + host / 10, "orders", "INFO", "order stored", **where))
            if minute >= ONSET:
                failure = "reserve stock: read tcp inventory:7000: connection reset by peer"
                logs.append(_line(minute + host / 5, "orders", "ERROR", failure, **where))
        logs.append(_line(minute + 0.9, "mailer", "INFO", "receipt sent"))
    series = {
        ("orders", "error_ratio"): (0.002, 0.41),
        ("orders", "requests_per_second"): (120, 120),
        ("orders", "cpu_percent"): (35, 35),
        ("mailer", "error_ratio"): (0.001, 0.001),
    }
    suspect = (
        "orders: tidy the inventory client's errors",
        "orders/inventory_client.go",
        '-\treturn fmt.Errorf("reserve stock: %v", err)\n'
        '+\treturn fmt.Errorf("reserve stock: %w", err)',
    )
    alert = {"service": "orders", "summary": "orders error ratio above 5% (observed 41%)"}
    _write(folder, alert, logs, series, suspect, "gift_notes")


def slow_search(folder):
    """Everything gets slower at once, and nothing that is recorded moves with it."""
    chance, logs = random.Random(5), []
    for minute in range(END):
        for host in (1, 2):
            took = round((900 if minute >= ONSET else 140) * chance.uniform(0.8, 1.2))
            version = "v42" if host == 2 and minute >= ONSET - 4 else "v41"
            where = {"host": f"search-{host}", "version": version, "took_ms": took}
            level, message = ("WARN", "slow query") if took > 500 else ("INFO", "query served")
            logs.append(_line(minute + host / 4, "search", level, message, **where))
    series = {
        ("search", "latency_p95_ms"): (170, 1_080),
        ("search", "requests_per_second"): (60, 60),
        ("search", "cpu_percent"): (40, 40),
        ("search", "cache_hit_ratio"): (0.9, 0.9),
        ("catalog", "latency_p95_ms"): (45, 45),
    }
    suspect = (
        "search: rename the query timeout setting",
        "search/config.go",
        "-\tTimeout = 3 * time.Second\n+\tQueryTimeout = 3 * time.Second",
    )
    alert = {"service": "search", "summary": "search p95 latency above 500 ms (observed 1,080 ms)"}
    _write(folder, alert, logs, series, suspect, "results_show_ratings")


CASES = {"dropped-connections": dropped_connections, "slow-search": slow_search}
