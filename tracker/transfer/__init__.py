"""Reading and writing files. Whatever is imported is stored by `tracker.actions`."""
