"""Runs a command and passes on only so much of its output: `capped.py BYTES COMMAND…`.

The MCP library reads a line of any length, so this stands between it and a source's command.
"""

import os
import subprocess
import sys

TOO_LONG = "capped: the output is too long"


def main(most: int, command: list[str]) -> None:
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        while chunk := os.read(process.stdout.fileno(), 2**16):
            if (most := most - len(chunk)) < 0:
                process.kill()
                sys.exit(TOO_LONG)
            sys.stdout.buffer.write(chunk)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
