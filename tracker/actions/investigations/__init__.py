"""Working an investigation. Each action holds the whole board, and leaves one event on it."""
