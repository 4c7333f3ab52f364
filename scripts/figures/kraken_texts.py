"""Print kraken's own text for the lines of PAGE or ALTO files, with hwr's ids.

    kraken-env/bin/python scripts/figures/kraken_texts.py MODEL PAGE.xml... > kraken.tsv

It runs in kraken's environment, and reports the CPU seconds of reading on standard error.
"""

import sys
import time

import torch
from kraken.configs import RecognitionInferenceConfig
from kraken.lib.util import open_image
from kraken.lib.xml import XMLPage
from kraken.tasks import RecognitionTaskModel


def main(model: str, *paths: str) -> None:
    torch.set_num_threads(1)
    reader, start = RecognitionTaskModel.load_model(model), time.process_time()
    config = RecognitionInferenceConfig(accelerator="cpu", num_line_workers=0)
    for path in paths:
        page = XMLPage(path)
        for record in reader.predict(open_image(page.imagename), page.to_container(), config):
            print(f"{path}#{record.id}\t{record.prediction}")
    print(f"{time.process_time() - start:.1f} s", file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
