"""The public interface as plain data. At a release, record it:

python -m tests.promises.interface > tests/promises/released.json
"""

import argparse
import dataclasses
import importlib
import inspect
import json
import typing

import hwr
import hwr.loglinear
from hwr.cli import COMMANDS
from tests.promises.routes import routes

# Defaults that name a choice, not a meaning: a better model may become the default.
_FREE_DEFAULTS = {"--model"}


def interface():
    """Each public name, command or route, with facts that later releases may only add to."""
    facts = {}
    for module in (hwr, hwr.loglinear):
        for name in module.__all__:
            _describe(f"{module.__name__}.{name}", getattr(module, name), facts)
    for name in COMMANDS:
        parser = argparse.ArgumentParser()
        importlib.import_module(f"hwr.cli.{name}").add_arguments(parser)
        _describe_command(f"hwr {name}", parser, facts)
    return facts | routes()


def requirements(facts):
    """What a caller must give. These may never grow."""
    return [fact for fact in facts if fact.endswith("is required")]


def _describe(name, value, facts, way=()):
    """Records that a name hands out are described too, under the `way` to them."""
    if not inspect.isclass(value):
        facts[name] = _parameters(value)
        _follow(f"{name}()", _hints(value).get("return"), facts, way)
        return
    facts[name] = [f"is a {base.__name__}" for base in (ValueError, tuple) if base in value.__mro__]
    if name.count(".") <= 1 + ("loglinear" in name) and not issubclass(value, Exception):
        facts[name] += _parameters(value) if name != "hwr.Recognizer" else []
    fields = [f.name for f in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
    for field in fields or getattr(value, "_fields", ()):
        facts[name].append(f"has {field}")
        _follow(f"{name}.{field}", _hints(value).get(field), facts, (*way, value))
    for member, content in vars(value).items():
        if member.startswith("_"):
            continue
        if isinstance(content, property):
            facts[name].append(f"has {member}")
        elif inspect.isroutine(content) and "()" not in name:
            _describe(f"{name}.{member}", getattr(value, member), facts, (*way, value))


def _follow(name, hint, facts, way):
    for part in typing.get_args(hint):
        _follow(name, part, facts, way)
    is_ours = inspect.isclass(hint) and hint.__module__.startswith("hwr.")
    if is_ours and hint.__name__ not in hwr.__all__ + hwr.loglinear.__all__ and hint not in way:
        _describe(name, hint, facts, way)


def _hints(value):
    try:
        return typing.get_type_hints(value)
    except NameError:  # Imported for type checkers alone.
        return {}


def _parameters(function):
    facts = []
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        facts.append(f"takes {parameter.name}")
        if parameter.kind < parameter.KEYWORD_ONLY:
            facts.append(f"{parameter.name} is argument {place}")
        if parameter.default is parameter.empty:
            facts += [f"{parameter.name} is required"] * (parameter.kind != parameter.VAR_KEYWORD)
        elif isinstance(parameter.default, str | int | float | tuple | None):
            facts.append(f"{parameter.name} defaults to {parameter.default!r}")
    return facts


def _describe_command(name, parser, facts):
    facts[name] = own = []
    for place, action in enumerate(parser._get_positional_actions()):
        if isinstance(action, argparse._SubParsersAction):
            for command, inner in action.choices.items():
                _describe_command(f"{name} {command}", inner, facts)
        else:
            own += _argument(f"argument {place}", action)
    for action in parser._get_optional_actions():
        for flag in set(action.option_strings) - {"-h", "--help"}:
            own += _argument(flag, action)
    own.sort()


def _argument(name, action):
    facts = [f"{name} takes {1 if action.nargs is None else action.nargs}"]
    facts += [f"{name} takes 1"] * (action.nargs == "?")  # It may also take none.
    facts += [f"{name} may be {choice}" for choice in action.choices or ()]
    if action.required:
        facts.append(f"{name} is required")
    if action.default not in (None, False, []) and name not in _FREE_DEFAULTS:
        facts.append(f"{name} defaults to {action.default}")
    return facts


if __name__ == "__main__":
    rows = (f"{json.dumps(name)}: {json.dumps(facts)}" for name, facts in interface().items())
    print("{\n" + ",\n".join(rows) + "\n}")
