"""Makes the files beside it. It runs in an environment that has kraken 7.1, and not hwr.

The networks have random weights, and are as narrow as can be. `expected.npz` holds what kraken
computes with them, and what it makes of some lines of the example page.
"""

from pathlib import Path

import numpy as np
import torch
from kraken.containers import BaselineLine, Segmentation
from kraken.lib.dataset import ImageInputTransforms
from kraken.lib.ppocr import PPOCRv6Model, backbone, network
from kraken.lib.segmentation import extract_polygons
from kraken.lib.vgsl import TorchVGSLModel
from kraken.models import write_coreml, write_safetensors
from PIL import Image

HERE = Path(__file__).parent
CODEC = {letter: [label] for label, letter in enumerate(" abe\u0301", 1)}
SPECS = {
    "usual": "[1,16,0,1 Cr3,5,4 Do0.1,2 Mp2,2 Gn2 Clr4,2,4,2,2 S1(1x0)1,3 Lbx5 Lfx4 Do O1c6]",
    "branched": "[1,16,0,3 Ct3,3,4,1,1,2,2 (I [Cr3,3,4 Cl1,1,4]) A3,4 Mp2,2,2,2 Lby3 Lfys4 O1c6]",
    "oldest": "[1,1,0,16 Lbx4 O1c6]",
}


def models():
    for name, spec in SPECS.items():
        lines = "bbox" if name == "oldest" else "baselines"
        yield (
            name,
            TorchVGSLModel(vgsl=spec, codec=CODEC, model_type=["recognition"], seg_type=lines),
        )
    network.MODEL_VARIANTS["tiny"]["head"]["mid_channels"] = 5
    network.MODEL_VARIANTS["small"]["neck"]["dims"] = 16
    for variant in "tiny", "small":
        backbone.NET_CONFIG_REC[variant] |= {
            "stem": (4, 8),
            "blocks2": [[3, 8, 8, 1, True]],
            "blocks3": [[3, 8, 4, 1, False]],
            "blocks4": [[3, 4, 8, (2, 1), False]],
            "blocks5": [[3, 8, 12, (2, 1), False], [3, 12, 12, 1, False]],
        }
        yield f"ppocr-{variant}", PPOCRv6Model(variant, 6, 32, CODEC)


def lines():
    x = np.arange(60, 420, 12)
    wave = np.column_stack([x, 7 * np.sin(x / 9)]).astype(int)
    yield [(60, 70), (400, 80), (395, 130), (70, 125)], [(62, 112), (396, 120)]
    ring = np.vstack([np.add(wave, (0, 70)), np.add(wave, (0, 130))[::-1]])
    yield ring.tolist(), [(62, 112), (200, 120), (290, 111), (405, 116)]


def main():
    torch.manual_seed(0)
    expected = {}
    for name, model in models():
        for own, tensor in model.state_dict().items():
            if tensor.is_floating_point():
                gain = tensor.ndim == 1 and own.endswith(("weight", "running_var"))
                spread = 1.5 * tensor[0].numel() ** -0.5 if tensor.ndim > 1 else 0.3
                tensor.uniform_(0.5, 1.5) if gain else tensor.normal_(0, spread)
        model.eval()
        image = torch.rand(1, *model.input[1:3], 61).half().float()
        logits = model(image)[0][0, :, 0].T
        expected |= {
            f"{name} input": image.half().numpy(),
            f"{name} logits": logits.detach().numpy(),
        }
        write_safetensors([model], HERE / f"{name}.safetensors")
        if name in SPECS:
            (HERE / f"{name}.mlmodel").unlink(missing_ok=True)
            write_coreml([model], HERE / f"{name}.mlmodel")
    page = Image.open(HERE.parents[2] / "examples" / "page.png").convert("L")
    for at, (outline, baseline) in enumerate(lines()):
        line = BaselineLine(id="line", baseline=baseline, boundary=outline)
        found = Segmentation("baselines", "", "horizontal-lr", script_detection=False, lines=[line])
        cut = next(extract_polygons(page, found))[0]
        expected |= {f"outline {at}": outline, f"baseline {at}": baseline}
        expected[f"line {at}"] = ImageInputTransforms(1, 16, 0, 1, (16, 0), False)(cut).half()
    box = page.crop((60, 70, 400, 130))
    expected["centred"] = ImageInputTransforms(1, 16, 0, 1, (16, 0), True)(box).half()
    np.savez_compressed(HERE / "expected.npz", **expected)


if __name__ == "__main__":
    main()
