"""Measure how far the kind of image file moves the character error rate.

    python -m scripts.figures.measure_image_variants MANIFEST [--model M] [--lines 100] [--dpi 150]

Lines are drawn evenly from the manifest, saved in each variant, and read as bare images, as
`hwr decode` reads them. Exits with 1 if a variant moves CER by more than its bound.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps

import hwr
from hwr.collection.inputs import read_collection
from hwr.imaging.loading import load_image

LOSSLESS_BOUND, LOSSY_BOUND = 0.5, 2.0

Change = Callable[[Image.Image], Image.Image]


@dataclass(frozen=True)
class Variant:
    name: str
    bound: float
    suffix: str = ".png"
    change: Change = lambda image: image
    saving: Mapping[str, Any] = field(default_factory=dict)


def converted(mode: str) -> Change:
    return lambda image: image.convert(mode)


def scaled(factor: float) -> Change:
    return lambda image: ImageOps.scale(image, factor, Image.Resampling.LANCZOS)


def sixteen_bits(image: Image.Image) -> Image.Image:
    return Image.fromarray(np.asarray(image).astype(np.uint16) * 257)


def transparent(image: Image.Image) -> Image.Image:
    return Image.merge("LA", (Image.new("L", image.size), ImageOps.invert(image))).convert("RGBA")


def one_bit(image: Image.Image) -> Image.Image:
    return Image.fromarray(cv2.threshold(np.asarray(image), 0, 1, cv2.THRESH_OTSU)[1] > 0)


def with_margins(image: Image.Image) -> Image.Image:
    return ImageOps.expand(image, 2 * image.height, fill=int(np.median(image)))


def without_margins(image: Image.Image) -> Image.Image:
    return image.crop(ImageOps.invert(one_bit(image).convert("L")).getbbox())


def variants(dpi: int) -> list[Variant]:
    turned = Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    group4 = {"compression": "group4"}
    return [
        Variant("RGB", LOSSLESS_BOUND, change=converted("RGB")),
        Variant("CMYK TIFF", LOSSLESS_BOUND, ".TIF", converted("CMYK")),
        Variant("palette", LOSSLESS_BOUND, change=converted("P")),
        Variant("16-bit", LOSSLESS_BOUND, change=sixteen_bits),
        Variant("transparent", LOSSLESS_BOUND, change=transparent),
        Variant(
            "EXIF rotation",
            LOSSLESS_BOUND,
            change=lambda image: image.transpose(Image.Transpose.ROTATE_90),
            saving={"exif": turned},
        ),
        Variant("JPEG 2000", LOSSLESS_BOUND, ".jp2"),
        Variant("lossless WebP", LOSSLESS_BOUND, ".webp", saving={"lossless": True, "method": 0}),
        Variant("negative", LOSSLESS_BOUND, change=ImageOps.invert),
        Variant("wide margins", LOSSLESS_BOUND, change=with_margins),
        Variant("no margins", LOSSLESS_BOUND, change=without_margins),
        Variant("JPEG, quality 75", LOSSY_BOUND, ".jpg", saving={"quality": 75}),
        Variant("JPEG, quality 30", LOSSY_BOUND, ".jpg", saving={"quality": 30}),
        Variant("WebP, quality 75", LOSSY_BOUND, ".webp", saving={"quality": 75}),
        Variant(f"1-bit Group 4, {dpi} dpi", LOSSY_BOUND, ".tif", one_bit, group4),
        Variant(
            "1-bit Group 4, 300 dpi",
            LOSSY_BOUND,
            ".tif",
            lambda image: one_bit(scaled(300 / dpi)(image)),
            group4,
        ),
        *(Variant(f"{to} dpi", LOSSY_BOUND, change=scaled(to / dpi)) for to in (100, 300, 600)),
    ]


class Reader:
    """Reads the same pixels only once, so that lossless variants cost next to nothing."""

    def __init__(self, model: str | None) -> None:
        self._recognizer = hwr.Recognizer.load(model)
        self._lines: dict[int, list[str]] = {}

    def lines(self, path: Path) -> list[str]:
        pixels = load_image(path)
        key = hash((pixels.shape, pixels.tobytes()))
        if key not in self._lines:
            [page] = self._recognizer.decode_files(path, jobs=1)
            self._lines[key] = [line.transcription.text for line in page.lines]
        return self._lines[key]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest")
    parser.add_argument("--model")
    parser.add_argument("--lines", type=int, default=100)
    parser.add_argument("--dpi", type=int, default=150, help="of the manifest's images")
    parser.add_argument("--only", default="", help="only variants whose name holds this")
    options = parser.parse_args()

    lines = [line for page in read_collection(options.manifest).pages for line in page.lines]
    lines = lines[:: max(1, len(lines) // options.lines)][: options.lines]
    truth = {line.id: line.text or "" for line in lines}
    images = {line.id: Image.fromarray(load_image(line.image)) for line in lines if line.image}
    reader = Reader(options.model)

    def measure(variant: Variant) -> tuple[float, int]:
        """Return the CER, and how many images were not taken for one line."""
        found = {}
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"line{variant.suffix}")
            for name, image in images.items():
                variant.change(image).save(path, **variant.saving)
                found[name] = reader.lines(path)
        texts = {name: " ".join(parts) for name, parts in found.items()}
        return hwr.score(truth, texts).cer, sum(len(parts) != 1 for parts in found.values())

    baseline, split = measure(Variant("grey PNG", 0))
    print("| variant | CER | change | bound | not one line |\n|---|---|---|---|---|")
    print(f"| grey PNG | {baseline:.2f} | | | {split} |")
    missed = False
    for variant in variants(options.dpi):
        if options.only in variant.name:
            cer, split = measure(variant)
            misses = abs(cer - baseline) > variant.bound
            missed |= misses
            bound = f"{variant.bound}{', missed' if misses else ''}"
            cells = variant.name, f"{cer:.2f}", f"{cer - baseline:+.2f}", bound, str(split)
            print(f"| {' | '.join(cells)} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
