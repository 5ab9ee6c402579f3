"""Each form parses what was typed and calls one action. None holds a rule."""
