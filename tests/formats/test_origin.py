import pytest

from hwr.collection.inputs import read_collection
from hwr.exporting.writers import FORMATS
from hwr.formats.options import ExportOptions
from tests.layouts import write

PAGE = """<PcGts><Metadata>{}</Metadata><Page imageFilename="a.png" imageWidth="9" imageHeight="9">
<TextRegion id="r"><TextLine id="l"><TextEquiv><Unicode>one</Unicode></TextEquiv></TextLine>
</TextRegion></Page></PcGts>"""
ALTO = """<alto><Description>{}</Description><Layout><Page ID="{}" WIDTH="9" HEIGHT="9"><PrintSpace>
<TextBlock ID="r"><TextLine ID="l"><String CONTENT="one" {}/></TextLine></TextBlock>
</PrintSpace></Page></Layout></alto>"""
FIRST_RELEASE = """<Processing><processingStepSettings>model: english.hwr</processingStepSettings>
<processingSoftware><softwareName>hwr</softwareName><softwareVersion>0.1.0</softwareVersion>
</processingSoftware></Processing>"""


def page_from(path, xml):
    [page] = read_collection(write(path, xml), need_images=False).pages
    return page


@pytest.mark.parametrize(
    ("xml", "origin", "is_checked"),
    [
        (PAGE.format("<Creator>prov=READ-COOP:name=PyLaia</Creator>"), "Transkribus", False),
        (PAGE.format('<TranskribusMetadata status="GT"/>'), "Transkribus", True),
        (PAGE.format("<Creator>escriptorium</Creator>"), "eScriptorium", False),
        (ALTO.format("", "eSc_dummypage_", ""), "eScriptorium", False),
        (ALTO.format("", "p", 'WC="0.6"'), "a recogniser", False),
        (PAGE.format("<Creator>Aletheia</Creator>"), "another program", True),
    ],
)
@pytest.mark.parametrize("format_", ["page", "alto"])
def test_the_origin_is_told_and_outlasts_our_writing(tmp_path, xml, origin, is_checked, format_):
    page = page_from(tmp_path / "a.xml", xml)
    again = page_from(tmp_path / "b.xml", FORMATS[format_].render(page, ExportOptions(tmp_path)))
    for found in page, again:
        assert (found.origin, found.is_checked(found.lines[0])) == (origin, is_checked)
        assert found.lines[0].is_by_person


def test_the_first_release_s_alto_is_a_model_s_text(tmp_path):
    [line] = page_from(tmp_path / "a.xml", ALTO.format(FIRST_RELEASE, "page", 'WC="0.9"')).lines
    assert line.author[:2] == ("read", "english.hwr")
