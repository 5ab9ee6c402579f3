from io import StringIO
from pathlib import Path

import pytest
from django.core.management import call_command


def run_import(path, *flags, workspace="team"):
    output = StringIO()
    call_command("import", str(path), "--workspace", workspace, *flags, stdout=output)
    return output.getvalue()


@pytest.fixture
def load(db, tmp_path):
    def run(content, *flags, workspace="team"):
        path = tmp_path / "file"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return run_import(path, *flags, workspace=workspace)

    return run


def sample(name):
    return (Path(__file__).parent / "files" / name).read_bytes()
