"""State alignments as JSON lines. alignments/README.md describes the format."""

import json
from collections.abc import Iterable
from itertools import groupby

from hwr.hmm.topology import Topology
from hwr.support.arrays import Array
from hwr.support.files import PathLike, atomic_write

FORMAT, FORMAT_VERSION = "hwr alignments", 1


def write_alignments(
    path: PathLike,
    topology: Topology,
    columns_per_frame: int,
    lines: Iterable[tuple[str, str, Array]],
) -> None:
    """`lines` are each an id, a text and the state of every frame."""
    header = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "alphabet": topology.alphabet,
        "lengths": topology.lengths,
        "columns_per_frame": columns_per_frame,
    }
    with atomic_write(path) as stream:
        stream.write(_json_line(header))
        for line_id, text, states in lines:
            runs = [(state, len(list(run))) for state, run in groupby(states.tolist())]
            stream.write(_json_line({"id": line_id, "text": text, "runs": runs}))


def _json_line(value: object) -> bytes:
    line = json.dumps(value, ensure_ascii=False, separators=(",", ":")) + "\n"
    return line.encode(errors="backslashreplace")
