import os

import pytest

from tests.rendering import sentences, write_manifest


@pytest.fixture
def torch():
    return __import__("torch") if os.environ.get("CI") else pytest.importorskip("torch")


@pytest.fixture(scope="session")
def lines(tmp_path_factory):
    """Manifests of rendered lines: one to train on, and one with other sentences."""
    folder = tmp_path_factory.mktemp("lines")
    texts = list(dict.fromkeys(sentences(70)))
    return write_manifest(folder, texts[10:]), write_manifest(
        folder, texts[:10], seed=1, name="new"
    )
