"""The REST door: parse, call an action or a query, render."""
