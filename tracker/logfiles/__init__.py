"""Reading a folder of logs. It needs no Django, so a large read can have a process of its own."""
