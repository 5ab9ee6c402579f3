"""Sending mail and webhooks, which only the worker does."""
