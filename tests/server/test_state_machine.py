"""Two tabs, the command line, a file manager and restarts, at random, beside a plain model."""

import os
import shutil
import tempfile
from itertools import count
from pathlib import Path

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from hwr.collection.inputs import read_collection
from hwr.drivers.export import export
from tests.letters import correct
from tests.server.office import Office, layout, number_of, scan, zipped

NAMES = st.sampled_from(["0001.png", "0002.png", "box1/0001.png", "box2/0001.png"])
TABS, ANY = st.sampled_from([0, 1]), st.integers(0, 11)
OPERATIONS = st.sampled_from(
    ["delete_line", "split_line", "join_lines", "move_end", "reorder_line", "draw_line",
     "draw_region", "turn", "set_done", "paste_transcript", "find_lines", "read_again"]
)  # fmt: skip


def pick(items, number):
    items = list(items)
    return items[number % len(items)] if items else None


def by_people(page):
    """What no tab may overwrite unseen."""
    lines = [people_s_part(line) for line in page["lines"]]
    regions = [(r["id"], r["polygon"], len(r["lines"])) for r in page["regions"]]
    return lines, regions, page["turn"], page["status"] == "done"


def people_s_part(line):
    is_guess = not line["author"] or line["author"]["act"] == "read"
    return line["id"], line["polygon"], line["marks"], None if is_guess else line["text"]


def whole(page):
    return page["regions"], page["turn"], page["status"], page["version"]


class Folder(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp()).resolve()
        self.office, self.tabs, self.numbers = Office(self.root), [None, None], count(1)
        self.acknowledged = {}
        """By a scan's number, the texts that the server said it had saved."""
        self.is_name_misleading = False

    def teardown(self):
        try:
            self.no_text_is_on_another_scan()
            self.every_acknowledged_text_can_be_got_back()
        finally:
            shutil.rmtree(self.root)

    def scans(self):
        return sorted(p for p in self.root.rglob("*.png") if ".hwr" not in p.parts)

    def layouts(self):
        return sorted(p for p in self.root.rglob("*.xml") if ".hwr" not in p.parts)

    def text_for(self, number):
        return f"scan{number} word{next(self.numbers)} end"

    def new_page(self, name, with_layout):
        number = next(self.numbers) % 250
        xml = layout(Path(name).name, self.text_for(number), "", self.text_for(number))
        return {name: scan(number)} | ({name[:-3] + "xml": xml} if with_layout else {})

    @initialize(with_layout=st.booleans())
    def begin(self, with_layout):
        for name in "box1/0001.png", "box2/0001.png":
            self.drop(name, with_layout, False)
        self.office.work()
        self.look(0, 0)
        self.look(1, 0)

    # The workbench.

    @rule(name=NAMES, with_layout=st.booleans(), as_zip=st.booleans())
    def drop(self, name, with_layout, as_zip):
        files = self.new_page(name, with_layout)
        self.last_drop = {"box1.zip": zipped(files)} if as_zip else files
        [id_] = self.office.drop(self.last_drop)["pages"]
        assert len(self.office.texts(id_)) == 3 * with_layout

    @rule()
    def drop_the_same_again(self):
        self.office.drop(self.last_drop)
        numbers = list(map(number_of, self.scans()))
        assert len(numbers) == len(set(numbers))

    @rule(tab=TABS, which=ANY)
    def look(self, tab, which):
        self.office.workspace.catalogue.look()
        if id_ := pick(self.office.ids().values(), which):
            page = self.office.page(id_)
            self.tabs[tab] = page | {"number": number_of(self.root / page["file"])}

    def now(self, page):
        is_there = self.office.http.get(f"pages/{page['id']}").is_success
        return self.office.page(page["id"]) if is_there else None

    @rule(tab=TABS, which=ANY, is_marked=st.booleans())
    def type(self, tab, which, is_marked):
        if not (page := self.tabs[tab]) or not page["lines"]:
            return
        place, text, now = which % len(page["lines"]), self.text_for(page["number"]), self.now(page)
        marks = [{"kind": "struck", "start": 0, "stop": 4}] * is_marked
        answer = self.office.type(page, place, text, marks=marks)
        seen = people_s_part(page["lines"][place])
        is_fresh = now and seen in map(people_s_part, now["lines"])
        assert answer.status_code in ((200, 409) if is_fresh else (409,) if now else (404,))
        if answer.is_success:
            self.acknowledged.setdefault(page["number"], []).append(text)
            page["lines"][place] = answer.json()
            assert text in self.office.texts(page["id"]) and self.office.found(text.split()[1])

    @rule(tab=TABS, op=OPERATIONS, which=ANY, then=st.sampled_from(["", "undo", "restart"]))
    def operate(self, tab, op, which, then):
        if not (page := self.tabs[tab]) or not page["lines"]:
            return
        before = self.now(page)
        answer = self.office.apply(page, op, **self.fields(page, op, which))
        assert answer.status_code in (200, 400, 409) if before else answer.status_code == 404
        if before and by_people(before) != by_people(page):
            assert answer.status_code == 409
        if not answer.is_success:
            assert not before or whole(self.now(page)) == whole(before)
            return
        if then and answer.json()["revision"]:
            if then == "restart":
                self.office.restart()
            undo = self.office.undo(page, answer)
            assert undo.is_success, undo.text
            assert whole(self.now(page)) == whole(before)
            if undo.json()["revision"]:
                assert whole(self.office.undo(page, undo).json()) == whole(answer.json())
        self.tabs[tab] = self.now(page) | {"number": page["number"]}

    def fields(self, page, op, which):
        line, other = (pick(page["lines"], which + step) for step in (0, 1))
        (left, y), (right, _) = line["baseline"][0], line["baseline"][-1]
        middle, named = [(left + right) / 2, y], {"line": line["id"]}
        return {
            "delete_line": named,
            "split_line": named | {"point": middle},
            "join_lines": named | {"other": other["id"]},
            "move_end": named | {"is_start": which % 2, "point": middle},
            "reorder_line": named | {"step": which % 2 * 2 - 1},
            "draw_line": {"baseline": [[20, 15 * which + 20], [300, 15 * which + 20]]},
            "draw_region": {"polygon": [[0, y - 40], [400, y - 40], [400, y + 9], [0, y + 9]]},
            "turn": {"degrees": which % 4 * 90},
            "set_done": {"done": which % 2},
            "paste_transcript": {
                "text": f"{self.text_for(page['number'])}\nscan{page['number']} ?"
            },
        }.get(op, {})

    @rule(tab=TABS, which=ANY)
    def undo_any_step(self, tab, which):
        if (page := self.tabs[tab]) and (before := self.now(page)):
            steps = [
                step for step in self.office.get(f"pages/{page['id']}/revisions") if step["label"]
            ]
            if step := pick(steps, which):
                answer = self.office.apply(page, "undo", first=step["first"], last=step["last"])
                assert answer.status_code in (200, 409), answer.text
                assert answer.is_success or whole(self.now(page)) == whole(before)

    @rule(tab=TABS, name=NAMES)
    def rename(self, tab, name):
        if (page := self.tabs[tab]) and (before := self.now(page)):
            is_free = not (self.root / name).exists() or name == before["file"]
            answer = self.office.http.put(f"pages/{page['id']}/file", json={"name": name})
            assert answer.status_code == (200 if is_free else 409)
            assert whole(self.now(page)) == whole(before)

    @rule(tab=TABS, is_put_back=st.booleans())
    def remove(self, tab, is_put_back):
        if (page := self.tabs[tab]) and (before := self.now(page)):
            removed = self.office.http.delete(f"pages/{page['id']}").json()
            assert self.now(page) is None
            if is_put_back:
                self.office.http.post(f"removed/{removed['id']}/return").raise_for_status()
                assert whole(self.now(page)) == whole(before)

    @rule(which=ANY)
    def put_back(self, which):
        if removed := pick(self.office.get("removed"), which):
            self.office.http.post(f"removed/{removed['id']}/return").raise_for_status()

    @rule()
    def wait(self):
        self.office.work()
        self.no_text_is_on_another_scan()

    @rule()
    def restart(self):
        self.office.restart()

    # The file manager.

    @rule(name=NAMES, with_layout=st.booleans())
    def copy_in(self, name, with_layout):
        """Over whatever has that name."""
        self.is_name_misleading = True
        for file, content in self.new_page(name, with_layout).items():
            self.office.put(file, content)
        if with_layout:  # Only its name pairs it, so hwr must see it once.
            self.office.workspace.catalogue.look()

    @rule(which=ANY, name=NAMES, with_layout=st.booleans())
    def move(self, which, name, with_layout):
        if not (old := pick(self.scans(), which)) or (new := self.root / name).exists():
            return
        self.office.workspace.catalogue.look()
        before = self.office.page(old.relative_to(self.root).as_posix())
        new.parent.mkdir(exist_ok=True)
        old.rename(new)
        self.is_name_misleading = True
        if (
            with_layout
            and old.with_suffix(".xml").exists()
            and not new.with_suffix(".xml").exists()
        ):
            old.with_suffix(".xml").rename(new.with_suffix(".xml"))
        assert whole(self.now(before)) == whole(before)

    @rule(which=ANY, is_layout=st.booleans())
    def delete(self, which, is_layout):
        if path := pick(self.layouts() if is_layout else self.scans(), which):
            path.unlink()
            self.is_name_misleading = True

    # The command line, which knows a file that states no digest only by its name.

    def pages_of_commands(self):
        pages = read_collection(self.root).pages
        return [p for p in pages if p.layout and (p.scan_digest or not self.is_name_misleading)]

    @rule(which=ANY)
    def correct_with_a_program(self, which):
        page = pick((page for page in self.pages_of_commands() if page.lines), which)
        if page and read_collection(page.layout).pages:
            correct(page.layout, 0, self.text_for(number_of(page.image)))

    @rule()
    def export_into_the_folder(self):
        if layouts := [page.layout for page in self.pages_of_commands()]:
            self.office.workspace.catalogue.look()
            before = len(self.office.ids())
            export(layouts, f"{self.root}{os.sep}", format="page")
            self.office.workspace.catalogue.look()
            assert len(self.office.ids()) == before

    # What must hold.

    @invariant()
    def commands_find_no_text_on_another_scan(self):
        for page in self.pages_of_commands():
            assert_is_for(number_of(page.image), [line.text or "" for line in page.lines])

    def no_text_is_on_another_scan(self):
        self.office.workspace.catalogue.look()
        pages = [self.office.page(id_) for id_ in self.office.ids().values()]
        assert sorted(self.root / page["file"] for page in pages) == self.scans()
        standing = " ".join(line["text"] for page in pages for line in page["lines"]).split()
        for page in pages:
            assert_is_for(number_of(self.root / page["file"]), [x["text"] for x in page["lines"]])
        self.office.work()
        for text in (text for texts in self.acknowledged.values() for text in texts):
            hits = self.office.get("hits", query=(word := text.split()[1]))["hits"]
            assert any(hit["text"] == word for hit in hits) == (word in standing)

    def every_acknowledged_text_can_be_got_back(self):
        for number, texts in self.acknowledged.items():
            self.office.drop({"again.png": scan(number)})
            [path] = (path for path in self.scans() if number_of(path) == number)
            id_, found = self.office.ids()[path.relative_to(self.root).as_posix()], set()
            for step in range(1, self.office.get(f"pages/{id_}/revisions")[0]["last"] + 1):
                self.office.apply(
                    self.office.page(id_), "restore", revision=step
                ).raise_for_status()
                found.update(self.office.texts(id_))
            assert found >= set(texts)


def assert_is_for(number, texts):
    assert {word for text in texts for word in text.split() if "scan" in word} <= {f"scan{number}"}


TestFolder = Folder.TestCase
TestFolder.settings = settings(
    max_examples=int(os.environ.get("HWR_FOLDER_RUNS", 20)),
    stateful_step_count=30,
    deadline=None,
    derandomize="HWR_FOLDER_RUNS" not in os.environ,
    database=None,
    phases=[Phase.generate],  # Shrinking would take many minutes.
    suppress_health_check=list(HealthCheck),
)
