"""The models that come with hwr, the language models that they share, and added models."""

from pathlib import Path

from platformdirs import user_data_path

from hwr.support.errors import InputError
from hwr.support.files import PathLike

BUNDLED = ("general", "open", "english")
"""The first is the default. A file with such a name is reached as ./english."""
FOLDER = Path(__file__).parent / "bundled"


def model_path(name: PathLike | None) -> Path:
    if name is None or name in BUNDLED:
        return FOLDER / f"{name or BUNDLED[0]}.hwr"
    if Path(name).is_file():
        return Path(name)
    added = added_models()
    if path := added.get(str(name).removesuffix(".hwr")):
        return path
    if str(name).isalpha() and not Path(name).exists():
        raise InputError(
            f"{name}: is no file, and none of the bundled models ({', '.join(BUNDLED)})"
            f"{f' or added ones ({others})' if (others := ', '.join(added)) else ''}; "
            "a language is chosen with --language"
        )
    return Path(name)


def added_folder() -> Path:
    return user_data_path("hwr", False) / "models"


def added_models() -> dict[str, Path]:
    """By name, those that `hwr models add` has made for this user."""
    return {path.stem: path for path in sorted(added_folder().glob("*.hwr"))}


def shared_language_path(name: str) -> Path:
    return FOLDER / f"{Path(name).name}.lm"
