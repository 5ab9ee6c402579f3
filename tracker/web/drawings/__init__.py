"""Geometry for the SVG that templates draw."""
