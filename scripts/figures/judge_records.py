"""Judge the cells and rows found on the notaries' registers. It shares no code with hwr.

    python -m scripts.figures.judge_records TRUTH FOUND

TRUTH holds LECTAUREP's ALTO, whose regions are the columns `Col_1` to `Col_7`. FOUND holds PAGE
files of the same names. A true line is carried by the found line that runs along most of it.

An entry starts at each line of the fifth column that is tagged `First_line`. A line of another
column belongs to the entry of the fifth column's line that points at it. Printed lines, the
names of months and what stands beside them belong to none. An entry is whole if all its lines that
were found are in one row, and that row holds no line of another entry.

A number is a line with a digit in column 1, 2, 6 or 7. It is exact if it has the same runs of
digits and of letters, whatever parts them. A number that was not found is wrong.
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from lxml import etree

TEXT_COLUMN, NUMBER_COLUMNS = 4, (0, 1, 5, 6)
HEADINGS = ("printed", "Main_date")


class Line(NamedTuple):
    baseline: np.ndarray
    text: str
    column: int | None
    row: tuple[str, int] | None = None
    tag: str = ""


def _points(text: str) -> np.ndarray:
    points = np.array(re.findall(r"-?[\d.]+", text), float).reshape(-1, 2)
    return points[points[:, 0].argsort()]


def true_lines(path: Path) -> list[Line]:
    root, lines = etree.parse(str(path)), []
    labels = {tag.get("ID"): tag.get("LABEL") for tag in root.iter("{*}OtherTag")}
    for line in root.iter("{*}TextLine"):
        column = re.fullmatch(r"Col_(\d)", labels.get(line.getparent().get("TAGREFS"), ""))
        tag, baseline = labels.get(line.get("TAGREFS"), ""), _points(line.get("BASELINE", ""))
        text = " ".join(word.get("CONTENT") for word in line.iter("{*}String"))
        if column and len(baseline) > 1:
            lines.append(Line(baseline, text, int(column[1]) - 1, tag=tag))
    return lines


def found_lines(path: Path) -> list[Line]:
    lines = []
    for line in etree.parse(str(path)).iter("{*}TextLine") if path.exists() else ():
        if (baseline := line.find("{*}Baseline")) is not None:
            role = line.getparent().find("{*}Roles/{*}TableCellRole")
            column, row = None, None
            if role is not None:
                table = line.getparent().getparent().get("id")
                column, row = int(role.get("columnIndex")), (table, int(role.get("rowIndex")))
            text = line.findtext("{*}TextEquiv/{*}Unicode") or ""
            lines.append(Line(_points(baseline.get("points")), text, column, row))
    return lines


def _carrier(line: Line, found: list[Line], near: float) -> Line | None:
    x = np.linspace(*line.baseline[[0, -1], 0], 20)
    y = np.interp(x, *line.baseline.T)
    best, least = None, near
    for other in found:
        (left, top), (right, bottom) = other.baseline[[0, -1]]
        if left < x[-1] and x[0] < right and abs(top + bottom - 2 * y.mean()) < 8 * near:
            along = np.abs(np.interp(x, *other.baseline.T) - y)
            apart = np.hypot(along, x - x.clip(left, right)).clip(0, 2 * near).mean()
            best, least = (other, apart) if apart < least else (best, least)
    return best


def _entries(truth: list[Line]) -> list[int | None]:
    """Each line's entry. What comes before the first, from the page before, is 0."""
    texts = [line for line in truth if line.column == TEXT_COLUMN]
    chords = np.array([line.baseline[-1] - line.baseline[0] for line in texts])
    slope = chords[:, 1].sum() / chords[:, 0].sum()

    def level(line: Line, end: int) -> float:
        return line.baseline[end, 1] - slope * line.baseline[end, 0]

    starts = sorted(level(line, 0) for line in texts if line.tag == "First_line")
    entries = []
    for line in truth:
        end = 0 if line.column < TEXT_COLUMN else -1
        own = line
        if line.column != TEXT_COLUMN:
            own = min(texts, key=lambda text: abs(level(text, end) - level(line, -1 - end)))
        entry = int(np.searchsorted(starts, level(own, 0), side="right"))
        entries.append(None if own.tag in HEADINGS else entry)
    return entries


def _runs(text: str) -> list[str]:
    return re.findall(r"\d+|[^\W\d]+", text.casefold())


def judge_page(truth: list[Line], found: list[Line]) -> Counter[str]:
    levels = np.sort([line.baseline[0, 1] for line in truth if line.column == TEXT_COLUMN])
    if len(levels) < 3:
        return Counter()
    entries = [
        e for e, line in zip(_entries(truth), truth, strict=True) if line.tag not in HEADINGS
    ]
    truth = [line for line in truth if line.tag not in HEADINGS]
    carriers = [_carrier(line, found, 0.5 * np.median(np.diff(levels))) for line in truth]
    counts = Counter(pages=1, lines=len(truth))
    for line, carrier in zip(truth, carriers, strict=True):
        counts["found"] += carrier is not None
        counts["in their column"] += carrier is not None and carrier.column == line.column
        if line.column in NUMBER_COLUMNS and re.search(r"\d", line.text):
            counts["numbers"] += 1
            counts["exact"] += carrier is not None and _runs(carrier.text) == _runs(line.text)
    if any(line.tag == "First_line" for line in truth):
        rows, held = defaultdict(set), defaultdict(set)
        for entry, carrier in zip(entries, carriers, strict=True):
            if carrier is not None and entry is not None:
                rows[entry].add(carrier.row)
                held[carrier.row].add(entry)
        for entry in set(entries) - {0, None}:
            [row] = rows[entry] if len(rows[entry]) == 1 else [None]
            counts.update(entries=1, whole=int(row is not None and held[row] == {entry}))
    return counts


def judge(truth: Iterable[Path], found: Path) -> Counter[str]:
    pages = (judge_page(true_lines(path), found_lines(found / path.name)) for path in truth)
    return sum(pages, Counter())


def summary(counts: Counter[str]) -> str:
    def share(part: str, whole: str) -> str:
        return f"{100 * counts[part] / max(counts[whole], 1):.1f}% of {counts[whole]:,}"

    return (
        f"{counts['pages']} pages; lines found {share('found', 'lines')}; of those in the right "
        f"column {share('in their column', 'found')}; whole entries {share('whole', 'entries')}; "
        f"exact numbers {share('exact', 'numbers')}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("truth", type=Path)
    parser.add_argument("found", type=Path)
    given = parser.parse_args()
    names = {path.name for path in given.found.glob("*.xml")}
    print(summary(judge((p for p in given.truth.rglob("*.xml") if p.name in names), given.found)))


if __name__ == "__main__":
    main()
