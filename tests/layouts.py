"""Small PAGE and ALTO files, and pages to go with them."""

import numpy as np
from PIL import Image

WIDTH, HEIGHT = 400, 300
BOX = "20,20 380,20 380,60 20,60"


def write_page_image(path, size=(WIDTH, HEIGHT)):
    """Write light paper with a dark bar from (40, 36) to (360, 50), scaled to `size`."""
    pixels = np.full((HEIGHT, WIDTH), 230, np.uint8)
    pixels[36:50, 40:360] = 20
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).resize(size, Image.Resampling.NEAREST).save(path)
    return path


def page_line(id_="l1", text="one", coords=BOX, baseline="20,50 380,50", extra=""):
    return (
        f'<TextLine id="{id_}" {extra}>'
        + (f'<Coords points="{coords}"/>' if coords else "")
        + (f'<Baseline points="{baseline}"/>' if baseline else "")
        + (text if text.startswith("<") else f"<TextEquiv><Unicode>{text}</Unicode></TextEquiv>")
        + "</TextLine>"
    )


def page_region(content, id_="r1", extra=""):
    coords = '<Coords points="0,0 399,0 399,299 0,299"/>'
    return f'<TextRegion id="{id_}" {extra}>{coords}{content}</TextRegion>'


def page_xml(
    body, image="scan.png", size=f'imageWidth="{WIDTH}" imageHeight="{HEIGHT}"', year=2019
):
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/{year}-07-15">'
        f'<Page imageFilename="{image}" {size}>{body}</Page></PcGts>'
    )


def alto_line(
    content='<String CONTENT="one"/>', id_="l1", place='HPOS="20" VPOS="20" WIDTH="360" HEIGHT="40"'
):
    return f'<TextLine ID="{id_}" {place}>{content}</TextLine>'


def alto_xml(
    blocks,
    image="scan.png",
    size=f'WIDTH="{WIDTH}" HEIGHT="{HEIGHT}"',
    unit="pixel",
    version=4,
    extra="",
):
    if blocks.startswith("<TextLine"):
        blocks = f'<TextBlock ID="r1">{blocks}</TextBlock>'
    source = f"<sourceImageInformation><fileName>{image}</fileName></sourceImageInformation>"
    return (
        f'<alto xmlns="http://www.loc.gov/standards/alto/ns-v{version}#"><Description>'
        f"<MeasurementUnit>{unit}</MeasurementUnit>{source if image else ''}</Description>{extra}"
        f'<Layout><Page ID="p" {size}><PrintSpace>{blocks}</PrintSpace></Page></Layout></alto>'
    )


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
