"""`hypothesis-tracker X` and `manage.py X` both start here."""

import gc
import os
import sys
from importlib.util import find_spec

from django.core.management import execute_from_command_line


def main() -> None:
    # A wheel carries the site inside the package; a checkout has it alongside.
    site = "tracker._site.config" if find_spec("tracker._site") else "config"
    # Set outright: a variable left over from another Django project would break this one.
    os.environ["DJANGO_SETTINGS_MODULE"] = f"{site}.settings"
    # Python's default of 700 has it collect many times in each request, to find next to nothing.
    gc.set_threshold(10_000)
    if sys.argv[1:2] == ["mcp"]:
        # Collecting while modules load finds nothing, and a client is waiting. `mcp` turns it on.
        gc.disable()
    execute_from_command_line(sys.argv)
