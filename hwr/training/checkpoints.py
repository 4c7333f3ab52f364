"""Saved stages of a training run, so that one that was killed goes on where it stopped."""

import logging
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import Any

from hwr.hmm.topology import Topology
from hwr.model.emissions import Emissions
from hwr.model.model import OpticalModel
from hwr.model.packing import pack_optical, unpack_optical
from hwr.support.archive import Archive, read_archive, write_archive
from hwr.support.arrays import Array
from hwr.support.errors import InputError
from hwr.support.files import make_folder
from hwr.training import line_cache

log = logging.getLogger(__name__)


class Checkpoints:
    """A folder beside the model. Checkpoints count only for the run with their `fingerprint`."""

    def __init__(self, output: Path) -> None:
        self.folder = output.with_name(output.name + ".checkpoints")
        self.fingerprint = ""
        self._prefix = ""
        make_folder(self.folder)

    def of_round(self, number: int) -> "Checkpoints":
        """For stages that are run several times."""
        part = copy(self)
        part._prefix = f"round-{number}-"
        return part

    def save(self, stage: str, header: dict[str, Any], arrays: dict[str, Array]) -> None:
        header = header | {"fingerprint": self.fingerprint}
        write_archive(self.folder / f"{self._prefix}{stage}.stage", header, arrays, compress=False)

    def load(self, stage: str) -> Archive | None:
        path = self.folder / f"{self._prefix}{stage}.stage"
        if not path.exists():
            return None
        try:
            archive = read_archive(path, "a checkpoint")
        except InputError as error:
            log.warning("%s; this stage starts again", error)
            return None
        if archive.header.get("fingerprint") != self.fingerprint:
            log.info("The data or options have changed since %s: this stage starts again.", path)
            return None
        log.info("Resuming from %s", path)
        return archive

    def save_optical(self, stage: str, topology: Topology, emissions: Emissions, step: int) -> None:
        header, arrays = pack_optical(OpticalModel(topology, emissions))
        self.save(stage, header | {"step": step}, arrays)

    def load_optical(self, stage: str) -> tuple[Topology, Emissions, int] | None:
        archive = self.load(stage)
        if archive is None:
            return None
        optical = unpack_optical(*archive)
        return optical.topology, optical.emissions, archive.header["step"]

    def remove_if_empty(self) -> None:
        with suppress(OSError):
            self.folder.rmdir()

    def remove_if_untrained(self) -> None:
        """The lines of a run that was refused may go, but not an earlier run's work."""
        if not any(self.folder.glob("*.stage")):
            self.remove()

    def remove(self) -> None:
        for path in self.folder.glob("*"):
            if path.suffix in (".stage", ".partial", line_cache.SUFFIX):
                path.unlink(missing_ok=True)
        self.remove_if_empty()
