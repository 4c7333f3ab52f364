"""The models that come with hwr."""

from pathlib import Path

from hwr.support.files import PathLike

BUNDLED = ("english",)
"""The first is the default. A file with such a name is reached as ./english."""
FOLDER = Path(__file__).parent / "bundled"


def model_path(name: PathLike | None) -> Path:
    return FOLDER / f"{name or BUNDLED[0]}.hwr" if name is None or name in BUNDLED else Path(name)
