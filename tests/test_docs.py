import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("[a-z]*/README.md")])


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{file}#{anchor}"


def test_the_architecture_names_every_package_and_only_real_modules():
    text = (ROOT / "docs/engineering/architecture.md").read_text("utf-8")
    packages = {path.parent.name for path in ROOT.glob("hwr/*/__init__.py")}
    assert packages <= set(re.findall(r"`(\w+)`", text))
    for package, module in re.findall(r"`(\w+)\.(\w+)`", text):
        assert package not in packages or list(ROOT.glob(f"hwr/{package}/{module}*")), module
