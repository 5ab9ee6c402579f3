"""Storing what files hold, and undoing that."""
