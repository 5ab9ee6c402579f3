"""Reads. Every lookup passes through a workspace."""
