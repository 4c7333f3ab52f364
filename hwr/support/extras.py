"""Optional dependencies, and the command that installs them."""

import importlib.util
import sys

from hwr.support.errors import InputError


def require_package(package: str, purpose: str) -> None:
    """Raise InputError, with the remedy, unless `package` can be imported."""
    if importlib.util.find_spec(package) is None:
        raise InputError(f"{purpose} needs the package {package}: {install_command(package)}")


def install_command(package: str) -> str:
    return f"{sys.executable} -m pip install {package}"
