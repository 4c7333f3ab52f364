from hwr.document.page import Page
from hwr.server.recognizing import Engine
from tests.letters import write_scan


def test_a_typed_name_joins_the_vocabulary_once(tmp_path):
    engine = Engine("english", "auto", "classic", "english")
    engine.read(Page("letter", image=write_scan(tmp_path / "letter.png")))
    assert engine.learn_words(["Quillbury", "garden", "Ἀθῆναι"]) == {"Quillbury"}
    assert "Quillbury" in engine.reader.model.first_language.model.ngram
    assert engine.learn_words(["Quillbury"]) == set()
