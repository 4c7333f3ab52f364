"""Draw the pictures of docs/aligning.md and docs/searching.md from the rendered example page."""

import tempfile
from pathlib import Path

from PIL import Image, ImageDraw

import hwr

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "examples/page.png"
TRANSCRIPT = """We left the harbour soon after six, with a light wind from the west.
[Wednesday.] By noon the coast was sight,"""
QUERIES = ("harbour", "six with a", "cost")


def save(image: Image.Image, name: str) -> None:
    top = image.crop((90, 85, 1030, 385))
    top.quantize(32).save(ROOT / "docs/images" / name, optimize=True)


def draw_alignment(folder: Path) -> None:
    (folder / "page.txt").write_text(TRANSCRIPT)
    [page] = hwr.align(PAGE.with_suffix(".xml"), folder / "page.txt")
    image = Image.open(PAGE).convert("RGB")
    draw = ImageDraw.Draw(image)
    for item in page.lines:
        colour = "#c2410c" if item.line.doubtful else "#1d4ed8"
        for word in item.transcription.words:
            for character in word.characters:
                draw.rectangle(character.box, outline="#b8c4d6")
            draw.rectangle(word.box, outline=colour, width=2)
            draw.text(word.box[:2], word.text, colour, anchor="ld", font_size=15)
    save(image, "aligning.png")


def draw_hits(folder: Path) -> None:
    index = hwr.Index(folder / "index")
    index.add(PAGE.with_suffix(".xml"))
    image = Image.open(PAGE).convert("RGB")
    draw = ImageDraw.Draw(image)
    for query in QUERIES:
        for hit in index.search(query, limit=1):
            for part in hit.parts:
                draw.rectangle(part.box, outline="#1d4ed8", width=2)
            label = f"{query}: {hit.probability:.2g}"
            draw.text(hit.parts[0].box[:2], label, "#1d4ed8", anchor="ld", font_size=16)
    save(image, "searching.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        draw_alignment(Path(scratch))
        draw_hits(Path(scratch))
