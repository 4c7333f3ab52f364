"""`hwr info`: describe a model."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", nargs="?", metavar="MODEL", help="default: general")
    parser.add_argument("--json", action="store_true", help="print the facts as a JSON object")


def run(options: argparse.Namespace) -> int:
    import json
    import textwrap

    from hwr.model.file import read_facts

    facts = read_facts(options.model)
    if options.json:
        print(json.dumps(facts, indent=2, ensure_ascii=False))
        return 0
    for name, value in facts.items():
        rows = [row for part in value.splitlines() for row in textwrap.wrap(part, 84)]
        print(f"{name:<15}", f"\n{'':16}".join(rows))
    return 0
