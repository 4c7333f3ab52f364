"""Draw docs/images/pages.png from the figures of scripts.figures.measure_collection.

python -m scripts.figures.plot_pages PAGES:CER...
"""

import sys
from pathlib import Path

from matplotlib.figure import Figure


def main() -> None:
    pages, rates = zip(*(map(float, point.split(":")) for point in sys.argv[1:]), strict=True)
    figure = Figure((5.5, 3), layout="constrained")
    axes = figure.subplots()
    axes.plot(pages, rates, "o-")
    for point in zip(pages, rates, strict=True):
        axes.annotate(f"{point[1]:.1f}", point, (6, 5), textcoords="offset points")
    axes.set(xlabel="pages transcribed", ylabel="test CER, %", ylim=(0, 1.15 * max(rates)))
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(Path(__file__).parents[2] / "docs" / "images" / "pages.png", dpi=110)


if __name__ == "__main__":
    main()
