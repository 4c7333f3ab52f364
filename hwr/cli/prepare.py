"""`hwr prepare`: a public database to manifests."""

import argparse
import logging
from pathlib import Path

from hwr.support.errors import InputError

log = logging.getLogger(__name__)

# The Aachen lists are also published as train.uttlist, validation.uttlist and test.uttlist.
_FOLDS = {"train": ("train",), "dev": ("dev", "validation", "valid", "val"), "test": ("test",)}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("database", choices=["iam"])
    parser.add_argument("root", type=Path, help="the folder that holds ascii/lines.txt and lines/")
    parser.add_argument(
        "--splits",
        type=Path,
        required=True,
        metavar="DIR",
        help="a folder with train.lst, dev.lst and test.lst, which list line ids or form ids",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="DIR",
        help="where train.tsv, dev.tsv and test.tsv are written",
    )


def run(options: argparse.Namespace) -> int:
    from hwr.formats import iam
    from hwr.support.files import make_folder, relative_path, write_bytes

    transcripts = iam.read_transcripts(options.root)
    splits = {fold: _split_file(options.splits, names) for fold, names in _FOLDS.items()}
    make_folder(options.output)
    status = 0
    for fold, split in splits.items():
        ids, unknown = iam.read_split(split, list(transcripts))
        images = {id_: iam.image_of(options.root, id_) for id_ in ids}
        missing = {id_ for id_, image in images.items() if not image.is_file()}
        if len(missing) == len(ids):
            raise InputError(f"{split}: names no line that has an image in {options.root}/lines")
        for skipped, cause in ((unknown, "not in lines.txt"), (missing, "without an image")):
            if skipped:
                log.warning("%s: %d skipped, %s: %s", split, len(skipped), cause, min(skipped))
                status = 1
        rows = [
            f"{relative_path(image, options.output)}\t{transcripts[id_]}\t{iam.form_of(id_)}\n"
            for id_, image in images.items()
            if id_ not in missing
        ]
        manifest = options.output / f"{fold}.tsv"
        write_bytes(manifest, "".join(rows).encode())
        log.info("%s: %d lines", manifest, len(rows))
    return status


def _split_file(folder: Path, names: tuple[str, ...]) -> Path:
    for name in names:
        if matches := sorted(folder.glob(f"{name}.*")):
            return matches[0]
    raise InputError(f"{folder}: holds no {names[0]}.lst")
