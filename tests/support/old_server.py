"""Writes a database as hypothesis-tracker-mcp 1.0.1 lays it out."""

import sqlite3

COLUMNS = {
    "hypotheses": (
        "id title description confidence status tags context created_at updated_at resolved_at"
        " resolution final_evidence"
    ),
    "evidence": (
        "id hypothesis_id type description weight source confidence_before confidence_after"
        " created_at"
    ),
    "confidence_history": "id hypothesis_id confidence reason created_at",
}


def at(second):
    return f"2024-03-01T10:00:{second:02}.250Z"


class OldDatabase:
    """Left open, so its rows stay in the write-ahead log until `close`."""

    def __init__(self, path):
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        self.connection = sqlite3.connect(path, isolation_level=None)
        self.connection.execute("PRAGMA journal_mode=WAL")
        for table, columns in COLUMNS.items():
            self.connection.execute(f"CREATE TABLE {table} ({', '.join(columns.split())})")

    def insert(self, table, *values):
        self.connection.execute(
            f"INSERT INTO {table} VALUES ({', '.join('?' * len(values))})", values
        )

    def create(self, name, title="It is the cache", tags="[]", second=0):
        self.insert(
            "hypotheses",
            name,
            title,
            "",
            0.5,
            "active",
            tags,
            None,
            at(second),
            at(second),
            None,
            None,
            None,
        )
        self.step(name, 0.5, "Initial confidence set at creation", second)

    def step(self, name, confidence, reason, second):
        self.insert(
            "confidence_history", f"ch_{name}_{second}", name, confidence, reason, at(second)
        )
        self.connection.execute(
            "UPDATE hypotheses SET confidence = ?, updated_at = ? WHERE id = ?",
            (confidence, at(second), name),
        )

    def add_evidence(self, name, before, after, second):
        self.insert(
            "evidence",
            f"ev_{name}_{second}",
            name,
            "supporting",
            "Seen",
            0.5,
            None,
            before,
            after,
            at(second),
        )
        self.step(name, after, "Evidence added: supporting (weight: 0.5)", second)

    def confirm(self, name, second):
        self.step(name, 0.99, "Hypothesis resolved: confirmed", second)
        self.connection.execute(
            "UPDATE hypotheses SET status = 'confirmed', resolution = 'confirmed', resolved_at = ?,"
            " final_evidence = 'Fixed' WHERE id = ?",
            (at(second), name),
        )

    def close(self):
        self.connection.close()
