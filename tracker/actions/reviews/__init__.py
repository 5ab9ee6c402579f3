"""Asking for a review, giving one, and what follows from it."""
