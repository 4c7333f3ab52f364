import pytest

import hwr
from hwr.cli.bars import Bars
from tests.rendering import sentences, write_manifest


def test_a_callback_follows_the_work_and_can_cancel_it(tmp_path):
    manifest, index = write_manifest(tmp_path, sentences(3)), hwr.Index(tmp_path / "index")
    seen = []

    def stop_after_two(progress):
        seen.append(progress[:3])
        if progress.done == 2:
            raise TimeoutError

    with pytest.raises(TimeoutError), hwr.on_progress(stop_after_two):
        index.add(manifest)
    assert seen == [("Indexing", done, 3) for done in range(3)]
    result = index.add(manifest)
    assert (result.pages, result.unchanged, len(seen)) == (1, 2, 3)


def test_a_bar_lasts_as_long_as_its_task():
    bars = Bars()
    bars.show(hwr.Progress("One line", 0, 1))
    assert bars._bar is None
    bars.show(hwr.Progress("Reading", 2, 5))
    bars.show(hwr.Progress("Network", 1, 4, "epoch 2"))
    assert (bars._bar.desc, bars._bar.n, bars._bar.postfix) == ("Network", 1, "epoch 2")
    bars.show(hwr.Progress("Network", 4, 4))
    assert bars._bar is None
