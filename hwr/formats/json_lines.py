"""JSON Lines: one object, on one row, for each recognised line."""

import json
import math
from dataclasses import asdict, replace
from typing import Any

from hwr.document.page import Author, Line, Page
from hwr.document.shapes import Points
from hwr.document.transcription import ScoreParts
from hwr.formats.options import ExportOptions

_DIGITS = 4


def render(page: Page, options: ExportOptions) -> bytes:
    rows = (json.dumps(_line(line, page), ensure_ascii=False) for line in page.lines)
    return "".join(f"{row}\n" for row in rows).encode(errors="backslashreplace")


def _line(line: Line, page: Page) -> dict[str, Any]:
    result = replace(line.transcription, text=line.text or "")
    author = line.author or Author("edited")
    words = [
        {
            "text": word.text,
            "confidence": round(float(word.confidence), _DIGITS),
            "box": [int(edge) for edge in word.box],
            "alternatives": word.alternatives,
        }
        | ({"characters": list(map(asdict, word.characters))} if word.characters else {})
        for word in result.words
    ]
    return {
        "id": line.id,
        "text": result.text,
        "confidence": round(float(result.confidence), _DIGITS),
        "page": page.id,
        "document": page.filing.document.title,
        "label": page.filing.page_name,
        "polygon": _points(line.polygon),
        "baseline": _points(line.baseline),
        "words": words,
        "score": _score(result.score),
        "nbest": [{"text": entry.text, "score": _score(entry.score)} for entry in result.nbest],
        "model": author.name if author.act == "read" else None,
        "person": author._asdict() if line.is_by_person else None,
        "language": result.language,
    } | ({"doubtful": True} if line.doubtful else {})


def _points(points: Points | None) -> list[list[int]] | None:
    return None if points is None else [[round(x), round(y)] for x, y in points]


def _score(score: ScoreParts) -> dict[str, float | None]:
    parts = {"total": score.total, **asdict(score)}
    # JSON has no infinity.
    return {k: round(float(v), _DIGITS) if math.isfinite(v) else None for k, v in parts.items()}
