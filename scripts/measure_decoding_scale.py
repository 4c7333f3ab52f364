"""Measure how the time and memory of `hwr decode` grow with the number of lines.

    python scripts/measure_decoding_scale.py MANIFEST [--lines 1000 30000] [--width PIXELS]

The manifest's lines are repeated under new names, in pages of ten, and decoded into a folder.
Then the command is run again, to time finding that all is done. `--width` keeps only the start
of each line, which makes the run short and leaves the bookkeeping as it is.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from PIL import Image

from hwr.corpus.collection import read_collection
from hwr.imaging.loading import load_image

LINES_A_PAGE = 10


def write_collection(folder: Path, images: Sequence[Path], count: int, width: int | None) -> Path:
    rows = []
    for number in range(count):
        path = folder / f"{number}.png"
        if number < len(images):
            Image.fromarray(load_image(images[number])[:, :width]).save(path)
        else:
            path.hardlink_to(folder / f"{number % len(images)}.png")
        rows.append(f"{path.name}\t\tpage{number // LINES_A_PAGE}\n")
    manifest = folder / "lines.tsv"
    manifest.write_text("".join(rows))
    return manifest


def cost(command: Sequence[str]) -> tuple[float, float]:
    """Return the command's CPU seconds and peak memory in MB."""
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    unit = 1 << (20 if sys.platform == "darwin" else 10)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest")
    parser.add_argument("--model", default="english")
    parser.add_argument("--lines", type=int, nargs="+", default=[1_000, 30_000])
    parser.add_argument("--width", type=int)
    options = parser.parse_args()

    pages = read_collection(options.manifest).pages
    images = [line.image for page in pages for line in page.lines if line.image]
    print("| lines | CPU s | peak MB | CPU s to find all done |\n|---|---|---|---|")
    for count in options.lines:
        with tempfile.TemporaryDirectory() as folder:
            manifest = write_collection(Path(folder), images, count, options.width)
            command = [sys.executable, "-m", "hwr", "decode", str(manifest), "-o", f"{folder}/out/"]
            command += ["--model", options.model]
            (seconds, megabytes), (again, _) = cost(command), cost(command)
        print(f"| {count:,} | {seconds:.1f} | {megabytes:.0f} | {again:.1f} |", flush=True)


if __name__ == "__main__":
    main()
