import json
from importlib import metadata
from types import SimpleNamespace

import pytest

from hwr.support import extras

GIT = {"url": "file:///src/hwr", "vcs_info": {"vcs": "git", "commit_id": "a1b2"}}
WHEEL = {"url": "file:///wheels/hwr.whl", "archive_info": {}}


@pytest.mark.parametrize(
    ("origin", "command"),
    [
        (GIT, 'pip install "hwr[neural] @ git+file:///src/hwr@a1b2"'),
        (WHEEL, 'pip install "hwr[neural] @ file:///wheels/hwr.whl"'),
        (None, 'pip install ".[neural]" in a clone of hwr'),
    ],
)
def test_the_command_names_where_hwr_was_installed_from(origin, command, tmp_path, monkeypatch):
    record = SimpleNamespace(read_text=lambda _: origin and json.dumps(origin))
    monkeypatch.setattr(metadata, "distribution", lambda _: record)
    monkeypatch.setattr(extras, "__file__", str(tmp_path / "hwr" / "support" / "extras.py"))
    assert extras.install_command("neural") == command
