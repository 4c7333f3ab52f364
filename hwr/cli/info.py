"""`hwr info`: describe a model."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", nargs="?", metavar="MODEL", help="default: the bundled english")
    parser.add_argument("--json", action="store_true", help="print the facts as a JSON object")


def run(options: argparse.Namespace) -> int:
    import json
    import textwrap

    from hwr.model.description import describe
    from hwr.model.file import load_model

    facts = describe(load_model(options.model))
    if options.json:
        print(json.dumps(facts, indent=2, ensure_ascii=False))
        return 0
    for name, value in facts.items():
        print(textwrap.fill(f"{name:<16}{value}", 100, subsequent_indent=" " * 16))
    return 0
