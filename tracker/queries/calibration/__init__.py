"""Whose confidence can be trusted, and which conclusions were earned."""
