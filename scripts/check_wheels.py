"""Checks that every dependency has a wheel on each system and Python that the manual claims.

    python -m scripts.check_wheels [REQUIREMENT…]

It prints the table of docs/installing.md, and fails if a claim does not hold. Further
requirements, such as a library that is being considered, are resolved with the project's.
"""

import os
import subprocess
import sys
import tomllib
from typing import NamedTuple

from scripts.start import ROOT, pythons_for


class System(NamedTuple):
    name: str
    platform: str
    """As `pythons_for` takes it."""
    target: str
    """As uv names it."""
    macos: str = ""

    @property
    def pythons(self) -> list[str]:
        return [f"3.{minor}" for minor in pythons_for(self.platform)]

    @property
    def row(self) -> str:
        return f"| {self.name} | {self.pythons[0]} to {self.pythons[-1]} |"


SYSTEMS = (
    System("Windows 10 or later", "win-amd64", "x86_64-pc-windows-msvc"),
    System("macOS 14 or later, Apple silicon", "macosx-arm64", "aarch64-apple-darwin", "14.0"),
    System("macOS 13 or later, Intel", "macosx-x86_64", "x86_64-apple-darwin", "13.0"),
    System("Linux with glibc 2.28 or later, x86-64", "linux-x86_64", "x86_64-manylinux_2_28"),
    System("Linux with glibc 2.28 or later, ARM", "linux-aarch64", "aarch64-manylinux_2_28"),
)


def obstacle(requirements: list[str], system: System, python: str) -> str:
    """Why the requirements cannot be met by wheels alone; nothing if they can."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--only-binary", ":all:"]
    command += ["--python-platform", system.target, "--python-version", python]
    result = subprocess.run(
        [*command, "--quiet", "--no-python-downloads"],
        input="\n".join(requirements),
        env=os.environ | ({"MACOSX_DEPLOYMENT_TARGET": system.macos} if system.macos else {}),
        capture_output=True,
        text=True,
    )
    return (" ".join(result.stderr.split()) or "uv failed") if result.returncode else ""


def main(further: list[str]) -> int:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    requirements, failures = [*project["dependencies"], *further], 0
    print("| system | Python |\n|---|---|")
    for system in SYSTEMS:
        print(system.row, flush=True)
        for python in system.pythons:
            if cause := obstacle(requirements, system, python):
                print(f"{system.name}, Python {python}: {cause}", file=sys.stderr)
                failures += 1
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
