from hwr.document.page import Page
from hwr.model.file import load_model
from hwr.server.recognizing import WorkbenchRecognizer
from tests.letters import reads_as, with_back, write_scan


def test_a_typed_name_joins_the_vocabulary_once(tmp_path):
    recognizer = WorkbenchRecognizer(load_model("english"), finder="classic")
    recognizer.read_page(Page("letter", image=write_scan(tmp_path / "letter.png")))
    assert recognizer.learn_words(["Quillbury", "garden", "Ἀθῆναι"]) == {"Quillbury"}
    assert "Quillbury" in recognizer.reader.model.first_language.model.ngram
    assert recognizer.learn_words(["Quillbury"]) == set()


def test_show_through_gives_no_text_even_if_the_way_up_is_given(tmp_path):
    page = Page("letter", image=with_back(tmp_path / "letter.png", True, 0.3))
    recognizer = WorkbenchRecognizer(load_model())
    for quarters in None, 0:
        assert reads_as([line.text for line in recognizer.read_page(page, quarters).page.lines])
