from hwr.document.page import Page
from hwr.model.file import load_model
from hwr.server.recognizing import WorkbenchRecognizer
from tests.letters import write_scan


def test_a_typed_name_joins_the_vocabulary_once(tmp_path):
    recognizer = WorkbenchRecognizer(load_model("english"), finder="classic")
    recognizer.read_page(Page("letter", image=write_scan(tmp_path / "letter.png")))
    assert recognizer.learn_words(["Quillbury", "garden", "Ἀθῆναι"]) == {"Quillbury"}
    assert "Quillbury" in recognizer.reader.model.first_language.model.ngram
    assert recognizer.learn_words(["Quillbury"]) == set()
