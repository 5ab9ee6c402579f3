"""Reading investigations."""
