"""Headless Chromium, for the tests and the manual's screenshots.

With HWR_BROWSER=firefox it is Firefox, and tests that need Chromium's own commands skip.
"""

import os
import shutil

import pytest
from selenium import webdriver

_FLAGS = (
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
    "--window-size=1100,900",
)  # fmt: skip


class _Firefox(webdriver.Firefox):
    """It answers those of Chromium's commands that every test needs."""

    def __init__(self):
        options = webdriver.FirefoxOptions()
        options.binary_location, options.enable_bidi = _firefox(), True
        options.add_argument("--headless")
        options.set_preference("network.dns.disabled", True)
        options.set_preference("browser.download.folderList", 2)
        driver = shutil.which("geckodriver")
        service = webdriver.FirefoxService(driver, service_args=["--allow-system-access"])
        super().__init__(options, service)
        self._errors = []
        self.script.add_javascript_error_handler(self._errors.append)

    def get_log(self, _):
        errors, self._errors[:] = list(self._errors), []
        return [{"level": "SEVERE", "source": "javascript", "message": repr(e)} for e in errors]

    def execute_cdp_cmd(self, command, arguments):
        if command != "Browser.setDownloadBehavior":
            pytest.skip(f"Firefox has no {command}")
        with self.context(self.CONTEXT_CHROME):
            script = "Services.prefs.setStringPref('browser.download.dir', arguments[0])"
            self.execute_script(script, arguments["downloadPath"])


def _wants_firefox():
    return os.environ.get("HWR_BROWSER") == "firefox"


def _firefox():
    return shutil.which("firefox") or shutil.which("firefox-esr")


def _chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser")


def missing_browser():
    """Return why no browser can be started, or None."""
    if _wants_firefox():
        found = _firefox() and shutil.which("geckodriver")
        return None if found else "firefox and geckodriver are not both on the PATH"
    found = _chromium() and shutil.which("chromedriver")
    return None if found else "chromium and chromedriver are not both on the PATH"


def start_browser():
    if _wants_firefox():
        return _Firefox()
    options = webdriver.ChromeOptions()
    options.binary_location = _chromium()
    for flag in _FLAGS:
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    # With the driver's path given, Selenium downloads nothing.
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))
