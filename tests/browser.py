"""Headless Chromium, for the tests and the manual's screenshots."""

import os
import shutil

from selenium import webdriver

_FLAGS = (
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
    "--window-size=1100,900",
)  # fmt: skip


def _chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser")


def missing_browser():
    """Return why no browser can be started, or None."""
    found = _chromium() and shutil.which("chromedriver")
    return None if found else "chromium and chromedriver are not both on the PATH"


def start_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = _chromium()
    for flag in _FLAGS:
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    # With the driver's path given, Selenium downloads nothing.
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))
