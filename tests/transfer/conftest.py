from io import StringIO

from django.core.management import call_command


def run_import(path, *flags, workspace="team"):
    output = StringIO()
    call_command("import", str(path), "--workspace", workspace, *flags, stdout=output)
    return output.getvalue()
