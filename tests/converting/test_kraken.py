"""Against what kraken 7.1.1 computed: see kraken/make.py."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from hwr.converting import vgsl
from hwr.converting.kraken_files import kraken_emissions
from hwr.features.graph import Graph
from hwr.imaging.scaling import LineStyle, scaled_image
from hwr.imaging.unrolling import unrolled
from hwr.support.errors import InputError

KRAKEN = Path(__file__).parent / "kraken"
EXPECTED = dict(np.load(KRAKEN / "expected.npz"))
PAGE = Image.open(Path(__file__).parents[2] / "examples/page.png").convert("L")


@pytest.mark.parametrize(
    "name",
    [
        *(
            f"{n}.{kind}"
            for n in ("usual", "branched", "oldest")
            for kind in ("safetensors", "mlmodel")
        ),
        *("ppocr-tiny.safetensors", "ppocr-small.safetensors"),
    ],
)
def test_a_network_gives_kraken_s_logits(name):
    emissions, stem = kraken_emissions(KRAKEN / name), Path(name).stem
    image, logits = EXPECTED[f"{stem} input"].astype(np.float32), EXPECTED[f"{stem} logits"]
    found = emissions.network(image.reshape(1, emissions.style.channels, -1, image.shape[3]))
    found = np.moveaxis(found, emissions.label_axis, -1).reshape(-1, emissions.label_count)
    assert found == pytest.approx(logits, rel=1e-4, abs=1e-4)
    assert emissions.style.cut == ("centred box" if stem == "oldest" else "outline")
    assert {"é", "á"} < set(emissions.topology.alphabet)


def as_kraken_s(cut, line):
    style = LineStyle(16, "grey", cut, "kraken", 16)
    return style.tensor(scaled_image(style, line))[0]


@pytest.mark.parametrize("at", [0, 1], ids=["straight", "bent"])
def test_an_outline_is_cut_to_kraken_s_pixels(at):
    line = unrolled(PAGE, EXPECTED[f"outline {at}"], EXPECTED[f"baseline {at}"])
    assert as_kraken_s("outline", line) == pytest.approx(EXPECTED[f"line {at}"], abs=0.005)


def test_a_box_is_centred_as_kraken_does():
    found = as_kraken_s("centred box", PAGE.crop((60, 70, 400, 130)))
    assert found == pytest.approx(EXPECTED["centred"], abs=0.005)


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [("[1,48,0,1 Lbxo100 O1c5]", "layer Lbxo100"), ("[1,0,0,1 Mp2,2]", "no fixed height")],
)
def test_what_cannot_be_run_is_named(spec, complaint):
    with pytest.raises(InputError, match=complaint):
        vgsl.add_to(Graph(), spec, {})
