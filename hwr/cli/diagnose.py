"""`hwr diagnose`: how well features are conditioned, and which normalisation they need."""

import argparse
from typing import TYPE_CHECKING

from hwr.support.errors import InputError

if TYPE_CHECKING:
    from hwr.support.arrays import Array


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "data",
        nargs="+",
        metavar="DATA",
        help="one matrix of examples by features (.npy, .npz, .csv), or transcribed lines or pages",
    )
    add("--degree", type=int, default=1, help="of the polynomial features (default: 1)")
    add("--array", metavar="NAME", help="which matrix of an .npz file to read")
    add("--classes", type=int, default=10, help="for the penalised condition number (default: 10)")
    add("--l2", type=float, default=1e-4, help="for the penalised condition number (default: 1e-4)")
    add("--plot", metavar="FILE", help="draw the spectra to a .png, .svg or .pdf file")


def run(options: argparse.Namespace) -> int:
    from hwr.features.polynomial import expanded_size
    from hwr.loglinear import report
    from hwr.loglinear.conditioning import diagnose
    from hwr.loglinear.plot import plot_spectra

    if options.degree < 1 or options.classes < 2 or not 0 < options.l2 < float("inf"):
        raise InputError("--degree must be at least 1, --classes at least 2, and --l2 positive")
    features = _features(options.data, options.array)
    try:
        diagnosis = diagnose(features, options.degree)
    except InputError as error:
        raise InputError(f"{', '.join(options.data)}: {error}") from error
    count, size = len(features), expanded_size(features.shape[1], options.degree)
    print(f"{count:,} examples, {size:,} features")
    if redundant := size - len(diagnosis["standardize"].spectrum):
        cause = "; there are too few examples to tell" if count <= size else ""
        print(f"constant or dependent features: {redundant:,}{cause}")
    print(f"\n{report.table(diagnosis, options.classes, options.l2)}\n")
    print(report.recommendation(diagnosis))
    if options.plot:
        plot_spectra(diagnosis, options.plot)
    return 0


def _features(paths: list[str], array: str | None) -> "Array":
    from hwr.loglinear.matrices import is_matrix, read_matrix

    if not any(map(is_matrix, paths)):
        from hwr.training.frames import sample_frames

        return sample_frames(paths)
    if len(paths) > 1:
        raise InputError(f"{', '.join(paths)}: a feature matrix must be given alone")
    return read_matrix(paths[0], array)
