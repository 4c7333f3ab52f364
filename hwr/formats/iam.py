"""The IAM database's own layout, turned into rows of a manifest with text as a person types it."""

import re
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from hwr.support.errors import InputError
from hwr.support.files import read_text

_QUOTES = ('"', "'")
_CLOSING = re.compile(r"[.,;:!?)]|\.{2,}")
_CLITIC = re.compile(r"'(?:s|t|d|m|ll|re|ve)")
_TRANSCRIPT_FIELD = 8


def form_of(line_id: str) -> str:
    return line_id.rpartition("-")[0]


def image_of(root: Path, line_id: str) -> Path:
    return root / "lines" / line_id.partition("-")[0] / form_of(line_id) / f"{line_id}.png"


def read_transcripts(root: Path) -> dict[str, str]:
    """Return the natural text of every line in the database, by line id."""
    places = (root / "ascii" / "lines.txt", root / "lines.txt")
    path = next((place for place in places if place.is_file()), None)
    if path is None:
        raise InputError(f"{root}: holds no ascii/lines.txt; unpack IAM's ascii.tgz there")
    tokens = {}
    for number, row in enumerate(read_text(path).split("\n"), 1):
        if not row.strip() or row.startswith("#"):
            continue
        fields = row.split(" ", _TRANSCRIPT_FIELD)
        if len(fields) <= _TRANSCRIPT_FIELD:
            raise InputError(f"{path}: row {number} has no transcript")
        # A space inside a token ("M Ps") marks a gap in the ink, not a word boundary.
        tokens[fields[0]] = fields[_TRANSCRIPT_FIELD].replace(" ", "").replace("|", " ").split()
    transcripts: dict[str, str] = {}
    for _, group in groupby(tokens, form_of):
        ids = list(group)
        transcripts.update(zip(ids, natural_text([tokens[id_] for id_ in ids]), strict=True))
    return transcripts


def read_split(path: Path, line_ids: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the lines that a list of line or form ids names, and its entries that name none."""
    named = {id_: [id_] for id_ in line_ids}
    for id_ in line_ids:
        named.setdefault(form_of(id_), []).append(id_)
    entries = read_text(path).split()
    lines = dict.fromkeys(id_ for entry in entries for id_ in named.get(entry, ()))
    return list(lines), [entry for entry in entries if entry not in named]


def natural_text(form: Sequence[Sequence[str]]) -> list[str]:
    """Join the tokens of a form's lines, with punctuation and clitics against their words."""
    opening = set().union(*(_opening_quotes(form, quote) for quote in _QUOTES))
    texts = []
    for row, tokens in enumerate(form):
        text, space_follows = "", False
        for column, token in enumerate(tokens):
            opens = token == "(" or (row, column) in opening
            closes = (
                (token in _QUOTES and not opens)
                or (_CLITIC.fullmatch(token) and text[-1:].isalnum())
                # Two full stops that IAM keeps apart must not merge into an ellipsis.
                or (_CLOSING.fullmatch(token) and not (text[-1:] == token[0] == "."))
            )
            text += f" {token}" if space_follows and not closes else token
            space_follows = not opens
        texts.append(text)
    return texts


def _opening_quotes(form: Sequence[Sequence[str]], quote: str) -> set[tuple[int, int]]:
    """Return the row and column of each `quote` that opens a quotation.

    A form may begin or end inside a quotation, so counting alone fails. Marks whose neighbours
    give them away are settled first, and the others alternate with them.
    """
    places = [(r, c) for r, line in enumerate(form) for c, t in enumerate(line) if t == quote]
    evident = [_evidently_opens(form[row], column) for row, column in places]
    first = next((i for i, opens in enumerate(evident) if opens is not None), None)
    inside = first is not None and evident[first] == (first % 2 == 1)
    opening = set()
    for place, opens in zip(places, evident, strict=True):
        inside = not inside if opens is None else opens
        if inside:
            opening.add(place)
    return opening


def _evidently_opens(tokens: Sequence[str], column: int) -> bool | None:
    before = tokens[column - 1] if column else ""
    after = tokens[column + 1] if column + 1 < len(tokens) else ""
    if not after or after in tuple(".,;:!?)"):
        return False
    if before in ("", "(", ":") or (before.isalpha() and after.istitle()):
        return True
    if before in tuple(".!?") and after.islower():
        return False
    return None
