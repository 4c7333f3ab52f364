"""The served folder: what lies inside it, and the settings and models that are kept there."""

import os
import threading
import time
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ValidationError

from hwr.formats.edition_files import DOCUMENTS_FILE, FETCHED_FILE, NAMES_FILE
from hwr.model.catalogue import BUNDLED, added_models
from hwr.server import schema
from hwr.server.finetuning_plan import read_lineage
from hwr.support.errors import InputError
from hwr.support.files import make_folder, size_and_time, write_bytes

OWN = ".hwr"
"""Holds settings, taught models, revisions, removed pages and caches."""
OWN_FILES = (DOCUMENTS_FILE, FETCHED_FILE, NAMES_FILE)
_QUICK_SECONDS, _IDLE_TO_BUSY = 0.005, 100


class Settings(BaseModel):
    model: str = BUNDLED[0]
    language: str = "auto"
    letters: list[str] = []
    is_rereading: bool = False
    """Whether another model's text is still to be read again."""
    is_paused: bool = False
    answers: dict[str, bool] = {}
    """By page, until it is written there: whether its imported text is people's."""
    forms: dict[str, str] = {}
    """By a page's id, or by a subfolder with its slash, the name of the form that it uses."""
    mended: list[str] = []
    """The ids of pages whose lines a person changed before layouts said so themselves."""

    @property
    def stamp(self) -> str:
        """The author's name on what is read with these settings."""
        name = self.model.removesuffix(".hwr") + ".hwr"
        return name if self.language == "auto" else f"{name} ({self.language})"


class Folder:
    def __init__(self, root: Path) -> None:
        if root.exists() and not root.is_dir():
            raise InputError(f"{root}: is a file; name the folder that holds the scans")
        self.root, self._lock = root.resolve(), threading.Lock()
        self.id = f"{zlib.crc32(ascii(self.root).encode()):08x}"
        self._copied: tuple[list[Path], float] = [], 0.0
        self.settings = Settings()
        with suppress(OSError, ValidationError):
            self.settings = Settings.model_validate_json(self.own("settings.json").read_bytes())
        if self.settings.model not in self.model_names():
            self.settings = self.settings.model_copy(
                update={"model": BUNDLED[0], "language": "auto"}
            )

    def holds(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self.root)

    def own(self, *parts: str) -> Path:
        """A path among hwr's own files. Its folder is made."""
        path = self.root.joinpath(OWN, *parts)
        if not self.holds(path):
            raise InputError(f"{path}: is a link that leads outside the folder; remove it")
        make_folder(path.parent)
        return path

    def name_of(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.root)).as_posix()

    def without_root(self, message: str) -> str:
        return message.replace(f"{self.root}{os.sep}", "").encode(errors="replace").decode()

    def change(self, **changes: object) -> None:
        with self._lock:
            settings = self.settings.model_copy(update=changes)
            write_bytes(self.own("settings.json"), settings.model_dump_json(indent=1).encode())
            self.settings = settings

    def model_names(self) -> list[str]:
        """The bundled ones, and those that were added, taught here or copied into the folder."""
        files = [*self._copied_models(), *(self.root / OWN / "models").glob("*.hwr")]
        files = [path for path in files if self.holds(path) and path.is_file()]
        return [*BUNDLED, *sorted({path.name for path in (*files, *added_models().values())})]

    def _copied_models(self) -> list[Path]:
        """Going through many thousands of scans is slow, so it is not done for each request."""
        if (began := time.monotonic()) >= self._copied[1]:
            files, took = list(self.root.glob("*.hwr")), time.monotonic() - began
            self._copied = files, began + _IDLE_TO_BUSY * took * (took > _QUICK_SECONDS)
        return self._copied[0]

    def model_file(self, name: str) -> Path | str:
        if name in BUNDLED:
            return name
        if (taught := self.root / OWN / "models" / name).exists():
            return taught
        if (own := self.root / name).exists() and self.holds(own):
            return own
        return added_models().get(own.stem, own)

    def finder_file(self, name: str) -> Path | str:
        path = Path(self.model_file(name)).with_suffix(".finder")
        return path if name not in BUNDLED and path.exists() and self.holds(path) else "learned"

    def models(self) -> list[schema.Model]:
        files = {name: self.model_file(name) for name in self.model_names()}
        models = (_described(name, file, size_and_time(Path(file))) for name, file in files.items())
        return list(filter(None, models))


@cache
def _described(name: str, file: Path | str, _state: object) -> schema.Model | None:
    """None for a file that is damaged, or is still being copied."""
    from hwr.model.file import read_facts

    try:
        facts = read_facts(file)
    except InputError:
        return None
    model = schema.Model(
        name=name,
        description=" ".join(filter(None, [facts.get("note"), facts.get("terms")])),
        languages=facts["languages"].split(),
    )
    if lineage := read_lineage(file):
        model.comparison, model.earlier_model = lineage.comparison, lineage.earlier_model
        model.earlier_language = lineage.earlier_language
    return model
