"""The folders that this user has opened, the latest first."""

import json
from contextlib import suppress
from pathlib import Path

from platformdirs import user_config_path

from hwr.support.errors import InputError
from hwr.support.files import make_folder, write_bytes

_MOST = 10


def recent_folders() -> list[Path]:
    """Those on a drive that is not plugged in are among them."""
    with suppress(OSError, ValueError, TypeError):
        return [Path(name) for name in json.loads(_file().read_bytes())]
    return []


def remember(folder: Path) -> None:
    names = dict.fromkeys(map(str, [folder.resolve(), *recent_folders()]))
    with suppress(InputError, OSError):  # The list is a convenience.
        make_folder(_file().parent)
        write_bytes(_file(), json.dumps(list(names)[:_MOST], indent=1).encode())


def _file() -> Path:
    return user_config_path("hwr", False) / "recent-folders.json"
