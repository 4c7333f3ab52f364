"""Render the files in examples/. Run from the repository's root:

python -m scripts.figures.render_examples
"""

from pathlib import Path

from lxml import etree
from lxml.builder import ElementMaker
from PIL import Image

from hwr.document.shapes import Points
from tests.registers import births, render_register
from tests.rendering import RenderedPage, render_line, render_page

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
ALTO = "http://www.loc.gov/standards/alto/ns-v4#"

LINE = "The letter came early this morning."
PAGE = [
    "We left the harbour soon after six,",
    "with a light wind from the west.",
    "By noon the coast was out of sight,",
    "and the captain gave us all some tea.",
    "I have not been ill, though the boat",
    "is small and the nights are very cold.",
    "Please write to me when you can.",
]


def box(points: Points) -> dict[str, str]:
    xs, ys = ([round(value) for value in axis] for axis in zip(*points, strict=True))
    sizes = {"WIDTH": max(xs) - min(xs), "HEIGHT": max(ys) - min(ys)}
    return {name: str(value) for name, value in {"HPOS": min(xs), "VPOS": min(ys), **sizes}.items()}


def spelled(points: Points) -> str:
    return " ".join(f"{x:.0f} {y:.0f}" for x, y in points)


def alto(page: RenderedPage, texts: list[str], image_name: str) -> bytes:
    make = ElementMaker(namespace=ALTO, nsmap={None: ALTO})
    lines = [
        make.TextLine(
            make.Shape(make.Polygon(POINTS=spelled(polygon))),
            make.String(CONTENT=text, **box(polygon)),
            ID=f"line{number}",
            BASELINE=spelled(baseline),
            **box(polygon),
        )
        for number, (text, polygon, baseline) in enumerate(
            zip(texts, page.polygons, page.baselines, strict=True), start=1
        )
    ]
    height, width = page.image.shape
    block = make.TextBlock(*lines, ID="block1", **box(sum(page.polygons, ())))
    space = make.PrintSpace(block, **box(((0, 0), (width, height))))
    root = make.alto(
        make.Description(
            make.MeasurementUnit("pixel"), make.sourceImageInformation(make.fileName(image_name))
        ),
        make.Layout(
            make.Page(space, ID="page1", PHYSICAL_IMG_NR="1", WIDTH=str(width), HEIGHT=str(height))
        ),
    )
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def main() -> None:
    Image.fromarray(render_line(LINE, size=72, seed=1)).save(EXAMPLES / "line.png", optimize=True)
    (EXAMPLES / "line.gt.txt").write_text(f"{LINE}\n", encoding="utf-8")
    page = render_page(PAGE, font=1, size=56, seed=1, skew=0.8)
    Image.fromarray(page.image).save(EXAMPLES / "page.png", optimize=True)
    (EXAMPLES / "page.xml").write_bytes(alto(page, PAGE, "page.png"))
    # start.py reads this, since tables have kernels of their own.
    register = Image.fromarray(render_register(births()).image)
    register.save(EXAMPLES.parent / "scripts" / "register.png", optimize=True)


if __name__ == "__main__":
    main()
