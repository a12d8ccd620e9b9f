"""A real Chromium, installed first if there is none."""

import os
import platform
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    if not on_path():
        install()
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=on_path())


def on_path():
    return shutil.which("chromium") or shutil.which("chromium-browser")


def install():
    """Debian's in a container, which lacks the libraries that Playwright's own build needs."""
    if is_root_on_debian():
        apt = ["apt-get", "--quiet", "--yes"]
        lines = [[*apt, "update"], [*apt, "install", "--no-install-recommends", "chromium"]]
    else:
        lines = [[sys.executable, "-m", "playwright", "install", "chromium", "--only-shell"]]
    environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    for line in lines:
        if subprocess.run(line, env=environment, check=False).returncode:
            pytest.fail(f"`{' '.join(line)}` failed; put a Chromium on PATH", pytrace=False)


def is_root_on_debian():
    has_apt = sys.platform == "linux" and shutil.which("apt-get")
    return has_apt and os.geteuid() == 0 and platform.freedesktop_os_release()["ID"] == "debian"
