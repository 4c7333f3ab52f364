"""What the teach button does. It runs in the served folder, and resumes if it was interrupted."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hwr.aligning.confirmed import confirmed_lines
from hwr.collection.inputs import read_collection
from hwr.collection.recognizer import Recognizer
from hwr.collection.truth import read_truth
from hwr.document.page import Author, Page
from hwr.document.spans import is_unsure
from hwr.document.transcription import Transcription
from hwr.editing.text import unread
from hwr.exporting.writers import FORMATS
from hwr.formats.options import ExportOptions
from hwr.model.emissions import HybridEmissions
from hwr.model.file import load_model
from hwr.scoring.errors import edit_errors
from hwr.server.comparing import compare
from hwr.server.finetuning_plan import LEAST_LINES, Lineage, Plan
from hwr.support.arrays import Array
from hwr.support.errors import InputError
from hwr.support.files import make_folder, write_bytes
from hwr.support.progress import portion, progress
from hwr.training.convolutional import has_pytorch
from hwr.training.layout import train_finder
from hwr.training.recipe import train

_LEAST_USABLE = 12


def finetune(work: str, output: str) -> None:
    """Write the model `output`, its lineage and, for mended lines, a finder."""
    folder, model = Path(work), Path(work, "model.hwr")
    plan = Plan.model_validate_json((folder / "plan.json").read_bytes())
    if not (folder / "copied").exists():
        _copy_pages(plan, folder)
        write_bytes(folder / "copied", b"")
    held, taught = (_count(folder / name) for name in ("test", "train"))
    # Where the pages that were held out are much of all there is, they are learned afterwards.
    learns_twice = 3 * held > taught and not plan.self_train
    learns_finder = bool(plan.mended) and has_pytorch()
    edges = np.cumsum([0, 10, 0.5, 12 * learns_twice, 8 * learns_finder])
    first, comparing, second, finding = (portion(*edges[n : n + 2] / edges[-1]) for n in range(4))
    with first:
        _train(plan, [folder / "train"], model)
    if plan.self_train and _has_learned_nothing(model, plan.base_file):
        raise InputError(
            "hwr could not learn from its own readings of these pages, so nothing has changed. "
            "Add pages of the same hand, name their language, or check some lines."
        )
    lineage = Lineage(
        earlier_model=plan.current, self_trained=plan.self_train or bool(plan.teacher)
    )
    with comparing:
        if held:
            pairs = (plan.rival_file, plan.language), (str(model), "auto")
            before, after = (_errors(folder / "test", *p) for p in progress("Comparing", 2, pairs))
            lineage.comparison = compare(before, after, plan, taught + held * learns_twice)
    if learns_twice and not (lineage.comparison and lineage.comparison.is_worse):
        with second:
            _train(plan, [folder / "train", folder / "test"], model := folder / "whole.hwr")
    with finding:
        if learns_finder and not (folder / "model.finder").exists():
            train_finder(plan.mended, folder / "model.finder")
    learned = (
        page
        for page in plan.pages
        if (page.lines or plan.teacher) and (learns_twice or not page.is_held_out)
    )
    lineage.pages = [page.id for page in learned]
    lineage.earlier_language = plan.language
    write_bytes(Path(output).with_suffix(".json"), lineage.model_dump_json().encode())
    if (folder / "model.finder").exists():
        (folder / "model.finder").replace(Path(output).with_suffix(".finder"))
    model.replace(output)


def _train(plan: Plan, data: list[Path], model: Path) -> None:
    if not model.exists():
        note = "Self-trained in the workbench." if plan.self_train else "Taught in the workbench."
        note = (
            f"Taught in the workbench from transcripts by {plan.teacher}." if plan.teacher else note
        )
        options = {"base": plan.base_file, "language": plan.language, "note": note}
        train(data, model, self_train=plan.self_train, **options)  # type: ignore[arg-type]


def _has_learned_nothing(model: Path, base: str) -> bool:
    """Self-training gives its base back if no round was better."""
    new, old = (load_model(file).optical.emissions for file in (model, base))
    if not (isinstance(new, HybridEmissions) and isinstance(old, HybridEmissions)):
        return False
    return np.array_equal(new.classifier.weights, old.classifier.weights)


def _copy_pages(plan: Plan, folder: Path) -> None:
    """The copies have only the checked text, and stay as they are while people go on typing."""
    held = {page.layout for page in plan.pages if page.is_held_out}
    found = read_collection([page.layout for page in plan.pages]).pages
    pages = [(_with_checked_text(page), page.id in held) for page in found]
    if plan.teacher:
        pages += [(_with_confirmed_text(p, plan.teacher), False) for p in found if p.id not in held]
    usable = sum(bool(line.text) for page, _ in pages for line in page.lines)
    if usable < _LEAST_USABLE and plan.teacher:
        raise InputError(f"The ink confirms only {usable} lines of {plan.teacher}. Add pages.")
    if usable < _LEAST_USABLE and not plan.self_train:
        raise InputError(f"Only {usable} checked lines have text and no mark of doubt. Check more.")
    if not (held or plan.teacher) and usable >= (LEAST_LINES if plan.self_train else _LEAST_USABLE):
        pages = _with_end_held_out(pages)
    for name in "train", "test":
        make_folder(folder / name)
    for number, (page, is_held) in enumerate(pages):
        lines = tuple(x for x in page.lines if x.text or (plan.self_train and not is_held))
        path = folder / ("test" if is_held else "train") / f"{number}.xml"
        if lines:
            content = FORMATS["page"].render(replace(page, lines=lines), ExportOptions(path.parent))
            write_bytes(path, content)


def _with_checked_text(page: Page) -> Page:
    lines = (x if page.is_checked(x) and not is_unsure(x) else unread(x) for x in page.lines)
    return replace(page, lines=tuple(lines))


def _with_confirmed_text(page: Page, teacher: str) -> Page:
    """Without their author, the copies count as truth."""
    theirs = tuple(line for line in page.lines if line.author == Author("read", teacher))
    lines = (
        replace(line, author=None, transcription=Transcription(line.text or ""))
        for line in confirmed_lines(replace(page, lines=theirs))
    )
    return replace(page, lines=tuple(lines))


def _with_end_held_out(pages: Sequence[tuple[Page, bool]]) -> list[tuple[Page, bool]]:
    """For want of a second page, the last fifth of the fullest one."""
    page = max((page for page, _ in pages), key=lambda p: sum(bool(x.text) for x in p.lines))
    written = [place for place, line in enumerate(page.lines) if line.text]
    at = written[-max(len(written) // 5, 1)]
    halves = (
        (replace(page, lines=page.lines[:at]), False),
        (replace(page, lines=page.lines[at:]), True),
    )
    return [*(item for item in pages if item[0] is not page), *halves]


def _count(folder: Path) -> int:
    pages = read_truth(folder).pages if any(folder.iterdir()) else []
    return sum(bool(line.text) for page in pages for line in page.lines)


def _errors(test: Path, model: str, language: str) -> Array:
    """int[lines, 2]: each line's wrong letters, and its letters."""
    pages = Recognizer.load(model, language=language).decode_files(test)
    lines = (item for page in pages for item in page.lines)
    counts = [edit_errors(item.line.text or "", item.transcription.text)[2:] for item in lines]
    return np.array(counts).reshape(-1, 2)
