"""`hwr models`: list the bundled models."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(options: argparse.Namespace) -> int:
    from hwr.model.catalogue import BUNDLED
    from hwr.model.file import read_facts

    for name in BUNDLED:
        facts = read_facts(name)
        print(f"{name}{' (the default)' * (name == BUNDLED[0])}\n  {facts['note']}")
        print(f"  Languages: {facts['languages']}\n  Terms: {facts['terms']}\n")
    print("`hwr info NAME` gives a model's data, credits and error rates.")
    return 0
