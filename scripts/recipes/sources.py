"""The handwriting and typescript that the bundled models learn from, and what is held out."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from hwr.model.card import Source as Credit
from scripts.recipes.provenance import Record, origin

Fold = Literal["train", "dev", "test"]

OPEN_TERMS = "CC BY 4.0"


@dataclass(frozen=True)
class Source:
    """Files in one language from one repository, which lies in a folder of its own name."""

    name: str
    repository: str
    credit: str
    share: float
    """Its part of all that a network sees. Many hands count for more than many lines."""
    files: str = "data/**/*.xml"
    language: str = "fr"
    dev: str | None = None
    test: str | None = None
    """Patterns that are searched for in a file's path. They hold out whole manuscripts."""
    unused: Callable[[str], object] | None = None
    by_place: Callable[[int], Fold | None] | None = None
    """In place of the patterns: the fold of each file by its place in sorted order."""
    typed: bool = False
    terms: str = OPEN_TERMS
    is_bare: bool = False
    """Its files are scans, each beside a transcript that has no coordinates."""

    def folder(self, data: Path) -> Path:
        return data / self.repository.rpartition("/")[2]

    def origin(self, data: Path) -> Record:
        return origin(self.folder(data).name, Credit(self.credit, "", self.terms), data)

    def paths(self, data: Path, fold: Fold) -> list[Path]:
        folder = self.folder(data)
        found = sorted(folder.glob(self.files))
        if not found:
            raise SystemExit(f"{folder}: has no {self.files}; get {self.repository}")
        if self.by_place:
            return [path for place, path in enumerate(found) if self.by_place(place) == fold]
        return [path for path in found if self.fold_of(path.relative_to(folder).as_posix()) == fold]

    def fold_of(self, path: str) -> Fold | None:
        if path.endswith(".chocomufin.xml") or (self.unused and self.unused(path)):
            return None
        if self.test and re.search(self.test, path):
            return "test"
        return "dev" if self.dev and re.search(self.dev, path) else "train"


def _is_reserved_copiste_page(path: str) -> bool:
    number = int(re.findall(r"\d{4}", path)[0])
    return number % 15 == 0 or number % 9 == 1


_CREMMA = "CREMMA (Clérice, Chagué and others)"
_LECTAUREP = "LECTAUREP (Archives nationales and Inria; Rostaing, Chagué and others)"
_FONDUE = "FoNDUE (University of Geneva; Gabay and others)"
_EHRI = "EHRI Dataset (Chiffoleau, Beniere and others)"

CONGRESS = Source(
    "congress",
    "congress",
    "Library of Congress, transcribed by the volunteers of By the People (sampled by Caren 2026)",
    22,
    "*/*.jpg",
    "en",
    dev="^dev",
    terms="public domain",
    is_bare=True,
)

OPEN_SOURCES = (
    CONGRESS,
    Source(
        "kurrent",
        "ubtue/Ground-Truth",
        "Senatsprotokolle (University Library of Tübingen)",
        4,
        "Senatsprotokolle/UAT_047_2[245]/page/*.xml",
        "de",
        dev="UAT_047_25",
        terms="CC0",
    ),
    Source(
        "chavigny",
        "PSL-Chartes-HTR-Students/HN2021-ChateauChavigny",
        "Château de Chavigny (students of the École des chartes)",
        0.4,
    ),
    Source(
        "copiste",
        "banq-dcn/Copiste-d-un-jour",
        "Copiste d'un jour (BAnQ)",
        19,
        "alto/*.xml",
        dev=r"_\d\d(02|27|52|77)",
        unused=_is_reserved_copiste_page,
    ),
    Source(
        "poilus",
        "HTR-United/CREMMA-AN-TestamentDePoilus",
        "Testaments de Poilus (Archives nationales; Chagué and the project's volunteers)",
        5,
    ),
    Source("cremma-17", "HTR-United/CREMMA-MSS-17", _CREMMA, 4),
    Source("cremma-18", "HTR-United/CREMMA-MSS-18", _CREMMA, 9, dev="journal-mme-de-genlis"),
    Source("cremma-20", "HTR-United/CREMMA-MSS-20", _CREMMA, 0.5, dev="Lettre_de_ETessier"),
    Source(
        "htromance",
        "HTRomance-Project/modern-roman-languages",
        "HTRomance (Norindr, Mikhalchuk, Chagué, Clérice)",
        8,
        dev="naf-1103|naf-6834",
    ),
    Source("fondue-fr-18", "FoNDUE-HTR/FONDUE-FR-MSS-18", _FONDUE, 6),
    Source("fondue-fr-19", "FoNDUE-HTR/FONDUE-FR-MSS-19", _FONDUE, 3),
    Source("fondue-de-18", "FoNDUE-HTR/FONDUE-DE-MSS-18", _FONDUE, 2.5, language="de"),
    Source(
        "stanford",
        "PSL-Chartes-HTR-Students/HN2021-Memorials_Jane_Lathrop_Stanford",
        "Memorials for Jane Lathrop Stanford (Guimarães, Maurel, Ozturk)",
        2.5,
        language="en",
        dev="by_yagmur_ozturk/Page[1-6]-",
    ),
    Source(
        "celestine",
        "alix-tz/dataset-celestine-doniau-danest",
        "GT Celestine Doniau-Danest (Chagué, Cissé, Kichou)",
        1,
    ),
    Source("timeus", "HTR-United/timeuscorpus", "TIME US (Chagué and others)", 6, "**/alto/*.xml"),
    Source("bronod", "HTR-United/lectaurep-bronod", _LECTAUREP, 1.5, "**/alto/*.xml"),
    Source("mariages", "HTR-United/lectaurep-mariages-et-divorces", _LECTAUREP, 2, "*/*.xml"),
    Source(
        "repertoires",
        "HTR-United/lectaurep-repertoires",
        _LECTAUREP,
        4.5,
        unused=lambda path: not re.search("dufour-1|riant-4", path),
    ),
    Source(
        "dhsd",
        "nauman-riaz/DHSD",
        "DHSD (Riaz, Saifullah, Agne, Dengel, Ahmed)",
        3.5,
        "german_hw_data/*/*.png",
        "de",
        dev="writer3[67]/",
    ),
    Source(
        "tapuscorpus",
        "HTR-United/tapuscorpus",
        "Tapuscorpus (Chagué)",
        3.5,
        dev="btv1b53097347b",
        test="btv1b10581912k|AN-96AP",
        typed=True,
    ),
    Source(
        "ehri-en",
        "FloChiff/ehri-dataset",
        _EHRI,
        2,
        "data/english/*.xml",
        "en",
        dev="BF-19380509b",
        test="ET-YV3549264",
        typed=True,
    ),
    Source(
        "ehri-de",
        "FloChiff/ehri-dataset",
        _EHRI,
        1.5,
        "data/german/*.xml",
        "de",
        dev="ET-JMP0",
        test="ET-WL1375B310",
        typed=True,
    ),
)

PERAIRE = Source(
    "peraire", "peraire", "Chagué & Pérez 2023", 0, "*/*.xml", dev="^train", test="^test"
)
COPISTE = Source("copiste-test", "copiste", "BAnQ", 0, "test/*.xml", test=".")

IAM = Source(
    "iam",
    "iam",
    "the IAM database (Marti & Bunke 2002; the Aachen training fold)",
    65,
    "*.tsv",
    "en",
    dev="^dev",
    test="^test",
    terms="non-commercial research use",
)
"""Its folder is what `hwr prepare iam` writes."""

CREMMA_19 = Source(
    "cremma-19",
    "HTR-United/CREMMA-MSS-19",
    _CREMMA,
    0,
    test=".",
    # Zola's hand is in fondue-fr-19.
    unused=lambda path: "manuscrit-zola-misc" in path,
)

HOOKER = Source(
    "hooker",
    "jschaefer738b/JosephHookerHTR",
    "Joseph Hooker's letters (Schaefer)",
    0,
    "*.xml",
    "en",
    by_place=lambda place: {0: None, 3: "dev", 7: "test"}.get(place % 10, "train"),
    terms="CC BY-SA 4.0",
)
"""For trying self-training and adaptation. No bundled model learns from it."""

ALL_SOURCES = (*OPEN_SOURCES, IAM, PERAIRE, COPISTE, CREMMA_19, HOOKER)

REGISTERS = Source(
    "registers",
    "HTR-United/lectaurep-repertoires",
    _LECTAUREP,
    0,
    dev="MIC064(8[7-9]|9)|MIC0769[1-9]",
    test="random",
    unused=lambda path: "rigault" in path,
)
"""The folds for finding lines and tables."""


def named(name: str) -> Source:
    return next(source for source in (*ALL_SOURCES, REGISTERS) if source.name == name)
