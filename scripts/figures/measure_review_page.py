"""What the review page costs, and what its compressed pictures lose, on transcribed data:

python -m scripts.figures.measure_review_page DATA...
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import lxml.html

import hwr
from hwr.formats import corrections
from hwr.scoring.errors import error_rates


def save_all(review: Path, texts: dict[str, str | None], saved: Path) -> None:
    """Write what the page would save if every line were corrected."""
    lines = [
        {
            "id": card.get("data-id"),
            "page": card.get("data-page"),
            "text": texts[card.get("data-id")] or "",
            "picture": card.find(".//img").get("src").split(",")[1],
        }
        for card in lxml.html.parse(review).iter("article")
    ]
    header = {"format": corrections.FORMAT, "version": corrections.VERSION, "saved": ""}
    saved.write_text(json.dumps({**header, "lines": lines}))


def rates(pages: list[hwr.RecognizedPage]) -> str:
    lines = (line for page in pages for line in page.lines)
    pairs = [(line.line.text, line.transcription.text) for line in lines if line.line.text]
    return "WER {:.2f}%, CER {:.2f}%".format(*error_rates(pairs))


def main() -> None:
    recognizer = hwr.Recognizer.load()
    pages = list(recognizer.decode_files(sys.argv[1:], nbest=20))
    texts = {line.line.id: line.line.text for page in pages for line in page.lines}
    with tempfile.TemporaryDirectory() as folder:
        review, saved = Path(folder, "review.html"), Path(folder, "saved.json")
        start = time.process_time()
        hwr.write_review_page(pages, review)
        milliseconds = 1000 * (time.process_time() - start) / len(texts)
        kilobytes = review.stat().st_size / 1000 / len(texts)
        print(f"{len(texts)} lines, each {kilobytes:.0f} kB and {milliseconds:.0f} ms of CPU")
        save_all(review, texts, saved)
        print("From the scans:   ", rates(pages))
        print("From the pictures:", rates(list(recognizer.decode_files(saved))))


if __name__ == "__main__":
    main()
