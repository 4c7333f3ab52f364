"""Optional dependencies, and the command that installs them."""

import importlib.util
import json
from pathlib import Path

from hwr.support.errors import InputError


def require_extra(extra: str, module: str, purpose: str) -> None:
    """Raise InputError, with the remedy, unless the extra's `module` can be imported."""
    if importlib.util.find_spec(module) is None:
        raise InputError(f"{purpose} needs the {extra} extra: {install_command(extra)}")


def install_command(extra: str) -> str:
    """hwr is not on PyPI, so the command names the place that this copy was installed from."""
    from importlib import metadata

    checkout = Path(__file__).resolve().parents[2]
    if (checkout / "pyproject.toml").is_file() and (checkout / "scripts" / "demo").is_file():
        return f'pip install -e "{checkout}[{extra}]"'
    try:
        # The record that installers keep, as laid down in PEP 610.
        origin = json.loads(metadata.distribution("hwr").read_text("direct_url.json") or "")
    except (metadata.PackageNotFoundError, ValueError):
        return f'pip install ".[{extra}]" in a clone of hwr'
    url = origin["url"]
    if versioned := origin.get("vcs_info"):
        url = f"{versioned['vcs']}+{url}@{versioned['commit_id']}"
    return f'pip install "hwr[{extra}] @ {url}"'
