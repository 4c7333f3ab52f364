import os
import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = """
import numpy as np
from hwr.support.jit import kernel

@kernel
def distinct(count):
    return len({(count, 1), (5, 1), (6, 1), (7, 1)}), np.ones(count).sum()

print(*distinct(5), sum(distinct.stats.cache_hits.values()))
"""


@pytest.mark.parametrize("writable", ["package", "home", "nothing"])
def test_compiled_code_is_kept_wherever_it_can_be(tmp_path, writable):
    (tmp_path / "kernels.py").write_text(SOURCE)
    # A file in a folder's place stops even root, whom permissions do not.
    if writable != "package":
        (tmp_path / "__pycache__").touch()
    if writable == "nothing":
        (tmp_path / "home").touch()
    environment = {name: value for name, value in os.environ.items() if "CACHE" not in name}
    environment |= {"HOME": str(tmp_path / "home"), "PYTHONPATH": str(Path(__file__).parents[2])}
    command = [sys.executable, "-c", "import kernels"]
    runs = [subprocess.check_output(command, cwd=tmp_path, env=environment) for _ in range(2)]
    assert runs == [b"3 5.0 0\n", b"3 5.0 0\n" if writable == "nothing" else b"3 5.0 1\n"]
