"""Checks that run themselves. A model may propose; only recorded results and the rules decide."""
