import os
from functools import partial
from pathlib import Path

import pytest

from hwr.cli import main
from hwr.collection.recognizer import Recognizer
from hwr.collection.running import Failure, map_pages
from hwr.document.page import Page
from hwr.support.errors import InputError
from tests.clusters import start_cluster
from tests.rendering import sentences, write_manifest


class Arrivals:
    """Notes in a file each process that unpickles it."""

    def __init__(self, path):
        self.path = path

    def __setstate__(self, state):
        self.path = state["path"]
        with self.path.open("a") as notes:
            print(os.getpid(), file=notes)


def process_id(arrivals, page):
    if page.id == "bad":
        raise InputError("bad: is torn")
    return page.id, os.getpid()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The tests run in order, and leave less and less of it."""
    with start_cluster(tmp_path_factory.mktemp("cluster")) as running:
        yield running


def test_the_model_goes_to_each_worker_once(cluster, tmp_path):
    pages = [Page(str(number)) for number in range(40)] + [Page("bad", image=Path("bad.png"))]
    arrivals = Arrivals(tmp_path / "arrivals")
    *results, last = map_pages(partial(process_id, arrivals), pages, scheduler=cluster.address)
    assert [name for name, _ in results] == [page.id for page in pages[:-1]]
    assert last == Failure("bad: is torn")
    workers = sorted(worker.pid for worker in cluster.workers)
    assert sorted(map(int, arrivals.path.read_text().split())) == workers


def test_few_pages_are_under_way_at_a_time(cluster):
    pages = iter([Page("a")] * 1000)
    results = map_pages(partial(process_id, None), pages, scheduler=cluster.address)
    next(results)
    results.close()
    assert len(list(pages)) > 980


def test_results_equal_the_local_ones_though_a_worker_is_killed(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = write_manifest("lines", sentences(16))
    recognizer, results = Recognizer.load(), []
    for result in recognizer.decode_files(lines, scheduler=cluster.address):
        results.append(result)
        if len(results) == 3:
            cluster.workers[0].kill()
    assert results == list(recognizer.decode_files(lines))
    assert all(result.lines[0].transcription.text for result in results)


def test_the_command_writes_the_same_file(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = str(write_manifest("lines", sentences(2)))
    assert main(["decode", lines, "-o", "here.json"]) == 0
    assert main(["decode", lines, "-o", "there.json", "--scheduler", cluster.address]) == 0
    assert Path("there.json").read_bytes() == Path("here.json").read_bytes()


def test_aligning_and_indexing_give_the_same_results(cluster, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    lines, outputs = str(write_manifest("lines", ["We sold the map.", "She kept the map."])), []
    for index, where in ("here.index", []), ("there.index", ["--scheduler", cluster.address]):
        assert main(["align", lines, "--format", "json", *where]) == 0
        assert main(["index", lines, "-o", index, *where]) == 0
        assert main(["search", index, "map"]) == 0
        outputs.append(capsys.readouterr().out)
    assert outputs[0] == outputs[1]
    assert outputs[0].count("lines-0001.png") >= 2


def test_a_lost_scheduler_ends_with_a_plain_message(cluster, monkeypatch):
    monkeypatch.setattr("hwr.collection.cluster._CONNECT_SECONDS", 3)
    results = map_pages(partial(process_id, None), [Page("a")] * 100, scheduler=cluster.address)
    next(results)
    cluster.scheduler.kill()
    with pytest.raises(InputError, match="connection to the scheduler was lost"):
        list(results)
