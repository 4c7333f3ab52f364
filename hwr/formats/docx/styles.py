"""The styles of a Word document, by which its reader can restyle or find each kind of text."""

OFFICE = "http://schemas.openxmlformats.org"
WORD = f'xmlns:w="{OFFICE}/wordprocessingml/2006/main"'

TAG_STYLES = {
    "person": ("Person", '<w:color w:val="1F4E8C"/>'),
    "place": ("Place", '<w:color w:val="22703F"/>'),
    "organization": ("Organisation", '<w:color w:val="6B3A8C"/>'),
    "date": ("Dated", '<w:color w:val="8A4B08"/>'),
    "abbrev": ("Abbreviation", '<w:u w:val="dotted"/>'),
    "add": ("Addition", '<w:position w:val="4"/>'),
}
"""By the tag's name: the name of its character style, and how that looks."""
ROLE_STYLES = {
    "heading": "Heading3",
    **dict.fromkeys(["margin", "footnote", "caption", "stamp"], "BesideTheText"),
    **dict.fromkeys(["header", "footer", "pageNum", "catch", "sig"], "PageFurniture"),
}

_GREY = '<w:color w:val="595959"/>'


def _paragraph_style(id_: str, name: str, paragraph: str, letters: str) -> str:
    return (
        f'<w:style w:type="paragraph" w:styleId="{id_}"><w:name w:val="{name}"/>'
        f'<w:basedOn w:val="Normal"/><w:qFormat/><w:pPr>{paragraph}</w:pPr>'
        f"<w:rPr>{letters}</w:rPr></w:style>"
    )


def _heading(level: int, room: int, size: int) -> str:
    paragraph = f'<w:keepNext/><w:spacing w:before="{room}"/><w:outlineLvl w:val="{level - 1}"/>'
    return _paragraph_style(
        f"Heading{level}", f"heading {level}", paragraph, f'<w:b/><w:sz w:val="{size}"/>'
    )


STYLES = "".join(
    [
        f'<w:styles {WORD}><w:style w:type="paragraph" w:default="1" w:styleId="Normal">',
        '<w:name w:val="Normal"/><w:pPr><w:spacing w:after="160"/></w:pPr>',
        '<w:rPr><w:sz w:val="24"/></w:rPr></w:style>',
        _paragraph_style("Title", "Title", "<w:keepNext/>", '<w:sz w:val="48"/>'),
        _heading(1, 600, 34),
        _heading(2, 360, 26),
        _heading(3, 240, 24),
        _paragraph_style("Description", "Description", "<w:keepNext/>", _GREY),
        _paragraph_style(
            "BesideTheText", "Beside the Text", '<w:ind w:left="720"/>', '<w:sz w:val="20"/>'
        ),
        _paragraph_style("PageFurniture", "Page Furniture", "", f'{_GREY}<w:sz w:val="20"/>'),
        *(
            f'<w:style w:type="character" w:customStyle="1" w:styleId="{name}">'
            f'<w:name w:val="{name}"/><w:qFormat/><w:rPr>{look}</w:rPr></w:style>'
            for name, look in TAG_STYLES.values()
        ),
        "</w:styles>",
    ]
)
