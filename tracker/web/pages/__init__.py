"""Views that only read."""
