from dataclasses import replace

import numpy as np
import pytest

from hwr.model.file import load_model
from hwr.training.job import Options
from scripts.recipes import networks


def test_an_open_stage_refuses_to_start_from_a_model_with_other_terms(tmp_path):
    with pytest.raises(SystemExit, match="general: its terms are not open"):
        networks.network("open", tmp_path, tmp_path, Options("conv"), 1, "general")


def test_a_stage_goes_on_from_a_bundled_model_and_can_be_averaged_with_it(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    from hwr.document.marks import MarkRules
    from hwr.training.samples import Survey, read_samples
    from tests.letters import write_layout

    lines = read_samples(write_layout(tmp_path / "a.xml"), MarkRules(), Survey())
    stage = networks.STAGES["open"]
    schedule = replace(stage.schedule, epochs=1, rate=1e-4)
    shares = {lines.lines[0].collection: 1}
    monkeypatch.setitem(networks.STAGES, "open", stage._replace(shares=shares, schedule=schedule))
    monkeypatch.setattr(networks, "_collection", lambda *_: lines)
    monkeypatch.setattr(networks, "_EPOCH_COLUMNS", 4000)

    made = networks.network("open", tmp_path, tmp_path, Options("conv"), 1, "open")

    old, new = (x.emissions.classifier.weights for x in (load_model("open").optical, made))
    assert 0 < np.abs(new - old).max() < 0.01 * np.abs(old).max()
    assert [path.name for path in tmp_path.glob("*.network")] == ["open.network"]

    monkeypatch.setitem(networks.STAGES, "mean", networks.STAGES["open"]._replace(is_averaged=True))
    mean = networks.network("mean", tmp_path, tmp_path, Options("conv"), 1, "open")
    np.testing.assert_allclose(mean.emissions.classifier.weights, (old + new) / 2, atol=1e-7)
