"""Time kraken's default network on line images. Runs in kraken's environment, without hwr.

Prints kraken's version when it is ready, waits for a line of input, and prints the seconds.
"""

import string
import sys
import time
from importlib.metadata import version

import torch
from kraken.configs import RecognitionInferenceConfig, VGSLRecognitionTrainingConfig
from kraken.containers import BBoxLine, Segmentation
from kraken.lib.vgsl import TorchVGSLModel
from PIL import Image


def default_network(lines: str = "bbox") -> TorchVGSLModel:
    letters = string.ascii_letters + string.digits + " .,;:!?'\"()-"
    layers = VGSLRecognitionTrainingConfig().spec[1:-1]
    network = TorchVGSLModel(
        vgsl=f"[{layers} O1c{len(letters) + 1}]",
        codec=letters,
        model_type=["recognition"],
        seg_type=lines,
    )
    # Random weights would write far more letters than a line has, and be charged for placing them.
    *_, output_bias = network.parameters()
    output_bias.data[0] = 100
    network.prepare_for_inference(
        RecognitionInferenceConfig(accelerator="cpu", num_line_workers=0, return_line_image=True)
    )
    return network


def read(network: TorchVGSLModel, path: str) -> None:
    with Image.open(path) as image:
        line = BBoxLine(id="line", bbox=(0, 0, image.width - 1, image.height - 1))
        whole = Segmentation("bbox", path, "horizontal-lr", script_detection=False, lines=[line])
        [record] = network.predict(im=image, segmentation=whole)
    if record.image is None:
        sys.exit(f"{path}: kraken passed over this line without running its network")


def main(paths: list[str]) -> None:
    torch.set_num_threads(1)
    network = default_network()
    read(network, paths[0])
    print(version("kraken"), flush=True)
    if sys.stdin.readline():
        start = time.perf_counter()
        for path in paths:
            read(network, path)
        print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
