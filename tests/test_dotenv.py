import os
from unittest.mock import patch

import pytest

from config.environment import open_data_dir


def read(folder, content, **already):
    (folder / ".env").write_bytes(content)
    with patch.dict(os.environ, {"DATA_DIR": str(folder), **already}, clear=True):
        open_data_dir()
        return {name: value for name, value in os.environ.items() if name != "DATA_DIR"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_comments_and_stray_spaces_are_dropped(tmp_path, encoding):
    text = (
        "# Ours\r\nA=plain-words  # read-only\r\nB=größe \r\n\r\n"
        "export C = 'a # b'\r\nD=x#$y\r\nE=1\r\n"
    )
    found = read(tmp_path, text.encode(encoding), E="wins")
    assert found == {"A": "plain-words", "B": "größe", "C": "a # b", "D": "x#$y", "E": "wins"}


@pytest.mark.parametrize(
    "line", ["ANONYMOUS_KEYS_PER_HOUR: hush", "SECRET hush", 'SECRET="hush', "hush"]
)
def test_a_line_that_cannot_be_read_stops_the_start_and_is_not_shown(tmp_path, line):
    with pytest.raises(SystemExit, match="Line 3 of") as stopped:
        read(tmp_path, f"A=1\n\n{line}\n".encode())
    assert "hush" not in str(stopped.value)
