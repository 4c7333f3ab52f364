"""Self-training in the workbench, around a `train` that takes no time."""

from dataclasses import replace

import pytest

from hwr.model.file import load_model, save_model
from hwr.server import finetuning, finetuning_job
from tests.server.conftest import until
from tests.server.office import scan


class JobInThread:
    def __init__(self, folder, function, **arguments):
        self._arguments = arguments

    def result(self, on_report):
        return finetuning.finetune(**self._arguments)


@pytest.fixture
def self_train(office, monkeypatch):
    """Gives the collection afterwards. The new weights are the old ones times `factor`."""
    monkeypatch.chdir(office.folder)
    monkeypatch.setattr(finetuning_job, "Job", JobInThread)
    office.http.patch("collection", json={"model": "english", "language": "en"}).raise_for_status()
    for number in range(20):
        office.put(f"{number}.png", scan(number))
    office.work()

    def run(factor):
        def train(data, output, base, self_train, **_):
            assert self_train and len(list(data[0].glob("*.xml"))) == 20
            model = load_model(base)
            emissions = model.optical.emissions
            layer = replace(emissions.classifier, weights=factor * emissions.classifier.weights)
            optical = replace(model.optical, emissions=replace(emissions, classifier=layer))
            save_model(replace(model, optical=optical), output)

        monkeypatch.setattr(finetuning, "train", train)
        office.http.post("teaching", params={"self_train": True}).raise_for_status()
        until(lambda: office.get("collection")["teaching"]["state"] != "running")
        return office.get("collection")

    return run


def test_it_needs_no_correction_and_can_be_undone(office, self_train):
    before, after = office.page("0.png"), self_train(2)
    taught = after["models"][-1]
    assert (after["checked"], after["model"], after["waiting"]) == (0, taught["name"], 20)
    office.work()
    assert office.page("0.png")["lines"][0]["author"]["name"] == taught["name"]
    earlier = {"model": taught["earlier_model"], "language": taught["earlier_language"]}
    office.http.patch("collection", json=earlier)
    office.work()
    assert office.page("0.png") == before


def test_it_says_so_if_it_learned_nothing(self_train):
    after = self_train(1)
    assert "nothing has changed" in after["teaching"]["message"]
    assert (after["model"], after["waiting"]) == ("english", 0)
