"""The decisions of start.py. Installing for real takes minutes, and is left to check_install."""

import ast
import subprocess
import sys
import threading
import tomllib
from pathlib import Path

import pytest

from hwr.model.catalogue import BUNDLED
from hwr.model.file import load_model
from scripts import check_wheels, start

ROOT = Path(__file__).parents[2]


@pytest.fixture
def steps(tmp_path, monkeypatch):
    """What is done to a checkout, each step of which only leaves its mark."""
    (tmp_path / "pyproject.toml").write_text("one")
    monkeypatch.setattr(start, "ROOT", tmp_path)
    monkeypatch.setattr(start, "ENVIRONMENT", tmp_path / ".venv")
    python, done = tmp_path / ".venv/python", []

    def make():
        python.parent.mkdir(exist_ok=True)
        python.touch()
        done.append("make")

    monkeypatch.setattr(start, "has_working_python", python.exists)
    monkeypatch.setattr(start, "make_environment", make)
    for name in ("install", "prepare"):
        monkeypatch.setattr(start, name, lambda name=name: done.append(name))
    return done


def test_it_installs_once_and_again_when_the_needs_change_or_python_is_gone(steps, tmp_path):
    start.ensure_installed()
    start.ensure_installed()
    assert steps == ["make", "install", "prepare"]
    (tmp_path / "pyproject.toml").write_text("two")
    start.ensure_installed()
    assert steps[3:] == ["install", "prepare"]
    (tmp_path / ".venv/python").unlink()
    start.ensure_installed()
    assert steps[5:] == ["make", "install", "prepare"]


def test_an_installation_that_failed_is_taken_up_again(steps, monkeypatch, capsys):
    with monkeypatch.context() as offline:
        offline.setattr(subprocess, "call", lambda *_, **__: 1)
        offline.setattr(start, "install", lambda: start.run("pip", failure="No network."))
        assert start.main(["letters"]) == 2
    assert capsys.readouterr().err == "No network.\n"
    start.ensure_installed()
    assert steps == ["make", "install", "prepare"]


def test_a_second_double_click_waits_and_installs_nothing(steps, monkeypatch):
    second = threading.Thread(target=start.ensure_installed)

    def install():
        steps.append("install")
        second.start()
        second.join(0.3)
        assert second.is_alive()

    monkeypatch.setattr(start, "install", install)
    start.ensure_installed()
    second.join()
    assert steps == ["make", "install", "prepare"]


def test_the_options_go_to_serve(steps, monkeypatch):
    commands = []
    monkeypatch.setattr(start.os, "execve", lambda *_: None)
    monkeypatch.setattr(start.signal, "signal", lambda *_: None)
    monkeypatch.setattr(subprocess, "call", lambda command, **_: commands.append(command))
    start.main(["my letters", "--port", "9000"])
    assert commands[0][-5:] == ["hwr", "serve", "my letters", "--port", "9000"]


def test_preparing_keeps_bytecode_and_names_a_failure(monkeypatch, tmp_path, capfd):
    (tmp_path / "used.py").touch()
    monkeypatch.setattr(start, "ROOT", tmp_path)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    start.try_out(sys.executable, "-c", "import used")
    assert list(tmp_path.glob("__pycache__/used.*.pyc"))
    with pytest.raises(start.CannotStartError):
        start.try_out(sys.executable, "-c", "import unused")
    assert "No module named 'unused'" in capfd.readouterr().err


def test_an_old_python_can_parse_it():
    assert ast.parse(Path(start.__file__).read_text("utf-8"), feature_version=(3, 8)).body


def test_the_manual_claims_the_systems_that_are_checked():
    table = "\n".join(system.row for system in check_wheels.SYSTEMS)
    assert f"|---|---|\n{table}\n\n" in (ROOT / "docs/installing.md").read_text("utf-8")


@pytest.mark.parametrize("name", BUNDLED)
def test_the_wheel_states_each_model_s_terms(name):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert "LICENSE-MODELS" in project["license-files"]
    assert {"LicenseRef-Non-Commercial", "CC-BY-4.0"} <= set(project["license"].split())
    restricted, free = (ROOT / "LICENSE-MODELS").read_text("utf-8").split("For any use")
    is_restricted = "non-commercial" in load_model(name).card.terms.lower()
    assert f"{name}.hwr" in (restricted if is_restricted else free)
