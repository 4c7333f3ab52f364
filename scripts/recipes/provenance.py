"""What a network or a language model was made from, kept in its file and checked before reuse."""

import hashlib
import subprocess
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from hwr.model.card import Card
from hwr.model.card import Source as Credit
from hwr.support.archive import read_archive
from hwr.support.files import read_text

Record = dict[str, Any]

_PINS = Path(__file__).with_name("pins.tsv")
_TRANSCRIPTS = (".xml", ".txt", ".gz", ".tsv")
_FOR_ANY_USE = ("CC BY 4.0", "CC0", "OFL or freer", "public domain", "public domain in the US; CC0")


def origin(folder: str, credit: Credit, data: Path) -> Record:
    """Stops unless the folder, or file, in `data` holds the version that is pinned."""
    pins = dict(row.split("\t") for row in read_text(_PINS).splitlines() if row[:1] != "#")
    if (found := version(data / folder)) != pins.get(folder):
        raise SystemExit(
            f"{data / folder}: is at {found}, not at {pins.get(folder)}; "
            f"check that out, or change {_PINS.name}"
        )
    return {"folder": folder, "version": found, **credit._asdict()}


@cache
def version(path: Path) -> str:
    """A clone's commit, or else a digest of the transcripts."""
    if (path / ".git").exists():
        return subprocess.check_output(["git", "-C", path, "rev-parse", "HEAD"], text=True).strip()
    digest = hashlib.sha256()
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if file.suffix == ".tsv":  # A manifest's first column has paths, which differ by machine.
            digest.update(repr([r.split("\t")[1] for r in read_text(file).splitlines()]).encode())
        elif file.suffix in _TRANSCRIPTS:
            digest.update(file.read_bytes())
    return f"sha256:{digest.hexdigest()[:32]}"


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def record_in(path: Path) -> Record:
    """Empty for a file that is missing or has none."""
    if not path.exists():
        return {}
    return read_archive(path, "a part of a model", header_only=True).header.get("record", {})


def card_of(network: Record, languages: Iterable[Record], note: str) -> Card:
    """A model is for any use only if every source of every part is."""
    data = credits([network, *languages])
    terms = f"CC BY 4.0: any use, with credit to the data that `hwr info {network['name']}` lists."
    if closed := [source for source in data if source.terms not in _FOR_ANY_USE]:
        if odd := [source.name for source in closed if "non-commercial" not in source.terms]:
            raise SystemExit(f"{odd[0]}: its terms allow no bundled model to learn from it")
        names = " and ".join(source.name.partition(" (")[0] for source in closed)
        terms = f"Non-commercial use only, as for {names}."
    first, minutes = network, 0.0
    while "parent" in first:
        first, minutes = first["parent"], minutes + first["cpu minutes"]
    history = f"{minutes:.0f} CPU minutes on top of {first['name']} at {first['fingerprint']}"
    return Card(terms, data, notes={"note": note, "network": history}, network=network)


def credits(records: Iterable[Record]) -> tuple[Credit, ...]:
    """Each source of the records and of their parents, once."""
    found: dict[Credit, None] = {}
    for record in records:
        found |= dict.fromkeys(
            Credit(s["name"], s["credit"], s["terms"]) for s in record["sources"]
        )
        found |= dict.fromkeys(credits([record["parent"]] if "parent" in record else []))
    return tuple(found)
