"""The only writers: take the lock, re-read, apply a rule, write rows and events."""
