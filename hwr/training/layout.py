"""Adapting the line finder to a user's own kind of page."""

import hashlib
import logging
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hwr.collection.inputs import read_collection
from hwr.collection.naming import check_output
from hwr.document.page import Page
from hwr.document.turning import quarters_to_level, turning
from hwr.imaging.loading import load_image
from hwr.model.catalogue import BUNDLED
from hwr.recognition.fitting import upright
from hwr.segmenting.finders import BUNDLED_FINDER, finder_path
from hwr.segmenting.learned.network import LayoutNetwork
from hwr.support.errors import InputError
from hwr.support.extras import require_package
from hwr.support.files import PathLike, Paths, file_digest, listed
from hwr.support.progress import progress
from hwr.support.threads import available_cores
from hwr.training.checkpoints import Checkpoints
from hwr.training.layout_examples import Cutting, Example, cutting, example

log = logging.getLogger(__name__)

_STEPS_A_PAGE, _LEAST_STEPS, _MOST_STEPS = 100, 200, 3_000
_RATE = 0.003


@dataclass(frozen=True)
class FinderTrainingResult:
    pages: int
    lines: int
    problems: tuple[str, ...]
    """A message for each file that was skipped."""


def train_finder(
    data: Paths,
    output: PathLike,
    *,
    base: PathLike | None = None,
    epochs: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> FinderTrainingResult:
    """Adapt a line finder, by default the bundled one, to PAGE or ALTO files with baselines.

    Every line on those pages must be marked. An epoch is 60 cuttings from each page.
    """
    require_package("torch", "training a line finder")
    from hwr.training.neural.layout import train_layout_network

    path = BUNDLED_FINDER if base is None or base in BUNDLED else finder_path(base)
    if path is None:
        raise InputError("--from classic: that finder learns nothing; leave --from out")
    start, collection = LayoutNetwork.load(path), read_collection(data)
    check_output(output, collection.pages, [*listed(data), path])
    examples, problems = [], collection.problems
    for page in progress("Reading pages", len(collection.pages), collection.pages):
        try:
            examples += [_example(page)] if page.layout else []
        except InputError as error:
            problems.append(str(error))
    for problem in problems:
        log.warning("%s", problem)
    if not examples:
        raise InputError(f"{', '.join(map(str, listed(data)))}: holds no page with baselines")
    usual = int(np.clip(_STEPS_A_PAGE * len(examples), _LEAST_STEPS, _MOST_STEPS))
    steps, checkpoints = 10 * epochs * len(examples) if epochs else usual, Checkpoints(Path(output))
    digest = hashlib.sha256(repr((file_digest(path), steps, seed)).encode())
    for found in examples:
        digest.update(found.grey.tobytes() + repr(found[1:]).encode())
    checkpoints.fingerprint = digest.hexdigest()

    def draw(rng: np.random.Generator) -> Cutting:
        return cutting(examples[rng.integers(len(examples))], rng)

    network = train_layout_network(
        draw, start, steps, _RATE, checkpoints, seed, jobs or available_cores()
    )
    replace(network, note=f"Adapted to {len(examples):,} pages. {start.note}").save(output)
    checkpoints.remove()
    return FinderTrainingResult(
        len(examples), sum(len(e.baselines) for e in examples), tuple(problems)
    )


def _example(page: Page) -> Example:
    assert page.image is not None
    grey = load_image(page.image, page.image_index)
    page = upright(page, grey).scaled_to(grey.shape[::-1])
    if quarters := quarters_to_level(page):
        page = replace(page.mapped(turning(quarters, grey.shape[::-1])), size=None)
        grey = np.ascontiguousarray(np.rot90(grey, -quarters))
    if (found := example(page, grey)) is None:
        raise InputError(f"{page.id}: has no lines with both a baseline and an outline")
    return found
