from dataclasses import replace

import numpy as np
import pytest

from hwr.document.marks import MarkRules
from hwr.model.card import Source as Credit
from hwr.model.file import load_model
from hwr.training.job import Options
from hwr.training.samples import Survey, read_samples
from hwr.training.schedule import TrainingSet
from scripts.recipes import collage, networks, provenance
from scripts.recipes.sources import IAM, OPEN_SOURCES
from tests.letters import LETTER, write_layout


@pytest.fixture
def lines(tmp_path):
    return read_samples(write_layout(tmp_path / "a.xml"), MarkRules(), Survey())


@pytest.fixture
def train(lines, tmp_path, monkeypatch):
    """Runs a tiny stage on top of the bundled `open`, and gives its record."""
    pytest.importorskip("torch")
    start = load_model("open").optical
    features, runs = start.emissions.features, []

    def training_set(*_):
        runs.append(1)
        units = lines.units(start.topology.alphabet)
        return lines, TrainingSet(start.topology, lines.inks, units, None)

    parent = {"name": "open", "fingerprint": "1234567", "sources": []}
    monkeypatch.setattr(networks, "_released", lambda *_: (start, parent))
    monkeypatch.setattr(networks, "origins", lambda *_: [])
    monkeypatch.setattr(networks, "training_set", training_set)

    def run(rate):
        stage = networks.STAGES["open"]._replace(real={}, pasted={})
        context = features.context and features.context.shape
        schedule = replace(stage.schedule, epochs=1, rate=rate, context=context)
        monkeypatch.setitem(networks.STAGES, "open", stage._replace(schedule=schedule))
        return *networks.network("open", tmp_path, tmp_path, Options("conv"), 1), len(runs)

    return run


def test_a_stage_goes_on_from_its_parent_and_is_reused_only_while_nothing_changed(train):
    made, record, _ = train(1e-4)
    old, new = (x.emissions.classifier.weights for x in (load_model("open").optical, made))
    assert 0 < np.abs(new - old).max() < 0.01 * np.abs(old).max()
    assert record["parent"]["fingerprint"] == "1234567" and "cpu minutes" in record
    assert train(1e-4)[2] == 1
    assert train(2e-4)[2] == 2


def test_data_of_another_version_is_refused(tmp_path):
    (tmp_path / "congress").mkdir()
    (tmp_path / "congress" / "a.txt").write_text("Dear Sir")
    with pytest.raises(SystemExit, match=r"congress: is at sha256:\w+, not at sha256:"):
        provenance.origin("congress", Credit("Letters"), tmp_path)


def record(*terms, **more):
    sources = [Credit(f"set {n}", "", text)._asdict() for n, text in enumerate(terms)]
    return {"name": "open", "fingerprint": "1234567", "cpu minutes": 1, "sources": sources, **more}


@pytest.mark.parametrize("place", ["network", "parent", "language", None])
def test_one_non_commercial_source_anywhere_makes_the_model_non_commercial(place):
    terms = dict.fromkeys(("network", "parent", "language"), "CC0") | {place: "non-commercial use"}
    network = record("CC BY 4.0", terms["network"], parent=record(terms["parent"]))
    card = provenance.card_of(network, [record(terms["language"])], "")
    assert card.terms.startswith("Non-commercial" if place else "CC BY 4.0: any use")


def test_share_alike_data_makes_no_model():
    with pytest.raises(SystemExit, match="set 0: its terms allow no bundled model"):
        provenance.card_of(record("CC BY-SA 4.0", parent=record()), [], "")


def test_the_open_stage_asks_for_open_sources_alone():
    stage = networks.STAGES["open"]
    assert {*stage.real, *stage.pasted} <= {source.name for source in OPEN_SOURCES} - {IAM.name}
    assert stage.parent.name == "open"


def test_a_pasted_line_is_made_of_the_hand_s_own_letters():
    text = f" {' '.join(LETTER)} "
    ink = np.repeat(np.array([ord(c) for c in text], np.uint8), 10)[:, None].repeat(32, axis=1)
    hand, rng = collage.Hand(text, 5 * np.arange(2 * len(text) + 1), ink), np.random.default_rng(0)
    wanted = " ".join(reversed(LETTER[0].split()))
    pasted = collage.write(wanted, hand, [], rng)
    assert bytes(pasted[8 + 2 :: 10, 0]).decode().startswith(wanted)
    assert collage.write("ЖЖЖ", hand, [], rng) is None
