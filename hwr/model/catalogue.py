"""The models that come with hwr, and the language models that they share."""

from pathlib import Path

from hwr.support.errors import InputError
from hwr.support.files import PathLike

BUNDLED = ("general", "open", "english")
"""The first is the default. A file with such a name is reached as ./english."""
FOLDER = Path(__file__).parent / "bundled"


def model_path(name: PathLike | None) -> Path:
    if name is None or name in BUNDLED:
        return FOLDER / f"{name or BUNDLED[0]}.hwr"
    if str(name).isalpha() and not Path(name).exists():
        raise InputError(
            f"{name}: is no file, and none of the bundled models ({', '.join(BUNDLED)}); "
            "a language is chosen with --language"
        )
    return Path(name)


def shared_language_path(name: str) -> Path:
    return FOLDER / f"{Path(name).name}.lm"
