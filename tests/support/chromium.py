"""Finding a Chromium that is already installed."""

import os
import shutil

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def chromium_path():
    names = (os.environ.get("CHROMIUM"), "chromium", "chromium-browser", "google-chrome")
    return next((path for name in names if name and (path := shutil.which(name))), None)


def launch_options():
    return {"executable_path": chromium_path(), "args": QUIET}
