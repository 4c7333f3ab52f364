import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hwr

CALLED = """
from hwr.support.jit import inner_kernel

@inner_kernel
def number():
    return {}
"""
CALLER = """
import numpy as np
from hwr.called import number
from hwr.support.jit import kernel

@kernel
def total():
    return np.ones(number()).sum()

print(total(), sum(total.stats.cache_hits.values()))
"""


@pytest.fixture
def package(tmp_path):
    shutil.copytree(Path(hwr.__file__).parent / "support", tmp_path / "hwr" / "support")
    (tmp_path / "hwr" / "__init__.py").touch()
    (tmp_path / "hwr" / "called.py").write_text(CALLED.format(5))
    (tmp_path / "hwr" / "caller.py").write_text(CALLER)
    return tmp_path / "hwr"


def total_and_cache_hits(package):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(package.parent / "cache")}
    command = [sys.executable, "-Bc", "import hwr.caller"]
    return subprocess.check_output(command, cwd=package.parent, env=environment).split()


def test_compiled_code_is_kept_until_any_kernel_changes(package):
    assert total_and_cache_hits(package) == [b"5.0", b"0"]
    (package / "other.py").write_text("# No kernel here.")
    assert total_and_cache_hits(package) == [b"5.0", b"1"]
    (package / "called.py").write_text(CALLED.format(6))
    assert total_and_cache_hits(package) == [b"6.0", b"0"]


def test_kernels_run_where_no_cache_can_be_written(package):
    # A file in a folder's place stops even root, whom permissions do not.
    (package.parent / "cache").touch()
    assert total_and_cache_hits(package) == [b"5.0", b"0"]
    assert not list(package.parent.rglob("*.nbi"))


def test_compiling_is_announced_once_and_not_again_for_further_kernels(package):
    (package / "later.py").write_text(CALLER)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(package.parent / "cache")}
    said = []
    for module in "caller", "later":
        script = f"import logging; logging.basicConfig(level='INFO'); import hwr.{module}"
        command = [sys.executable, "-Bc", script]
        done = subprocess.run(command, cwd=package.parent, env=environment, capture_output=True)
        said.append((done.stdout.split()[-1], done.stderr.count(b"Compiling")))
    assert said == [(b"0", 1), (b"0", 0)]
