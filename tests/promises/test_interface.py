import json
from pathlib import Path

import pytest

from tests.promises.interface import interface, requirements

RELEASED = json.loads(Path(__file__).with_name("released.json").read_text())


@pytest.fixture(scope="module")
def today():
    return interface()


@pytest.mark.parametrize("name", RELEASED)
def test_what_was_released_can_still_be_called_in_the_same_way(name, today):
    required = requirements(RELEASED[name])
    assert set(RELEASED[name]) - set(required) - set(today[name]) == set()
    assert set(requirements(today[name])) <= set(required)
