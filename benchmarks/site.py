"""The product with two bare Django views added: `python -m benchmarks.site COMMAND`."""

import os
import sys

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "benchmarks.settings"
    if sys.argv[1] == "generate":
        import django

        django.setup()
        from benchmarks.growth import generate

        generate(int(sys.argv[2]))
    else:
        execute_from_command_line(sys.argv)
