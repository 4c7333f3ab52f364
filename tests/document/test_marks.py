import json

import pytest

from hwr.document.marks import MarkRules
from hwr.support.errors import InputError


def test_marks_are_ordinary_characters_by_default():
    assert MarkRules.parse(None).apply(">a< [b] #") == ">a< [b] #"


def test_rules_map_and_drop_in_one_pass_longest_first():
    rules = MarkRules.parse(["[=(", "[…]=", "(=[", "==-"])
    assert rules.apply("a […] [b (c d=") == "a (b [c d-"


def test_rules_survive_json():
    rules = MarkRules.parse(["ſ=s", "^="])
    assert MarkRules(json.loads(json.dumps(dict(rules.replacements)))) == rules


@pytest.mark.parametrize("options", [["#"], ["=a"], ["a=b", "a=c"]])
def test_bad_rules_are_refused(options):
    with pytest.raises(InputError, match="--map"):
        MarkRules.parse(options)
