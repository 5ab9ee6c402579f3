import sqlite3
from contextlib import closing, contextmanager

import psycopg


@contextmanager
def holding_the_lock(installation):
    if url := installation.env.get("DATABASE_URL"):
        connection, lock = psycopg.connect(url), "LOCK tracker_hypothesis IN EXCLUSIVE MODE"
    else:
        connection = sqlite3.connect(installation.folder / "tracker.sqlite3", isolation_level=None)
        lock = "BEGIN IMMEDIATE"
    with closing(connection):
        connection.execute(lock)
        yield
