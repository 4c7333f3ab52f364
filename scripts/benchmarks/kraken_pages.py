"""Time kraken's bundled segmenter and default network on scans. Runs in kraken's environment.

Prints a line of JSON for each scan: its baselines, and the CPU seconds to find and to read them.
"""

import json
import sys
import time
from pathlib import Path
from runpy import run_path

import torch
from kraken.configs import SegmentationInferenceConfig
from kraken.tasks import SegmentationTaskModel
from PIL import Image


def main(paths: list[str]) -> None:
    torch.set_num_threads(1)
    network = run_path(str(Path(__file__).with_name("kraken_worker.py")))["default_network"]
    reader, finder = network("baselines"), SegmentationTaskModel.load_model()
    for path in paths:
        start = time.process_time()
        with Image.open(path) as image:
            found = finder.predict(image, SegmentationInferenceConfig(accelerator="cpu"))
            middle = time.process_time()
            list(reader.predict(im=image, segmentation=found))
        seconds = {"finding": middle - start, "reading": time.process_time() - middle}
        baselines = [[list(map(float, point)) for point in x.baseline] for x in found.lines]
        print(json.dumps(seconds | {"baselines": baselines}), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
