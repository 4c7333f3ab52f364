import pytest

from hwr.aligning.cleaning import claimed_text

TEXT = "Dear Sir,\nyours of the 5th came"


@pytest.mark.parametrize(
    "answer",
    [
        f"Here is the transcription of the letter:\n\n{TEXT}\n\nLet me know if you need more!",
        f"Voici le texte :\n```text\n{TEXT}\n```\nBonne lecture.",
        f"<think>It is a letter.</think>\n**Transcription:**\n---\n{TEXT}",
        "## Dear **Sir**,\r\n> *yours* of the 5<sup>th</sup> came",
        "| Dear | Sir, |\n|---|:--|\n| yours of | the 5$^{th}$ came |",
        '{"lines": ["Dear Sir,", "yours of the 5th came"]}',
        "[*Dear Sir,*] [stamp]\nyours [?] of [word crossed out] the [5th?] [inserted: came]",
        f"{TEXT}\n\n[Note: Much of this text is hard to read. The [?] marks show where.]",
        f"{TEXT}\n\n**Notes:**\n- The ink has faded.",
        f"Sure! Here is the transcription: {TEXT}",
        f"The letter reads as follows: {TEXT}",
        f"It seems to be a letter.\n</think>\n{TEXT}",
        f"---\nprimary_language: en\nis_table: False\n---\n{TEXT}",
        f"<|ref|>text<|/ref|><|det|>[[10, 20, 300, 80]]<|/det|>\n{TEXT}<|im_end|>",
        f"<img>A blue stamp</img><!-- faded -->\n<signature>{TEXT}</signature>",
        '<?xml version="1.0"?><Page n="1"><Metadata>English</Metadata><Line>Dear Sir,</Line>'
        "<Line><loc_12>yours of the 5th came<Gap/></Line></Page>",
        '[{"bbox": [1, 2, 3, 4], "category": "Text", "text": "Dear Sir,\\nyours of the 5th came"}]',
        "Line 1: $\\underline{\\text{Dear Sir}}$,\nLine 2: yours of the 5th came",
    ],
)
def test_what_is_no_text_is_taken_out(answer):
    assert claimed_text(answer) == TEXT


@pytest.mark.parametrize("answer", ["", "I'm sorry, but I can't help with that.", "[blank page]"])
def test_a_refusal_is_no_text(answer):
    assert claimed_text(answer) == ""


@pytest.mark.parametrize(
    "text",
    [
        "I am sorry I cannot come\n1865. G.O. #6 &c &not\n- and 2 * 3 < 7",
        "Dear Sir\nHere is the text of my speech\nYours",
        "1742",
        "I paid $5 <to> him & $6 to her",
        "\n".join(["do do do"] * 15),
    ],
)
def test_what_a_writer_may_have_written_stays(text):
    assert claimed_text(text) == text


def test_an_endless_loop_is_cut_short():
    words = claimed_text("Dear Sir, " + "and so it went on " * 2200 + "Yours").split()
    assert len(words) < 80 and words[:2] + words[-1:] == ["Dear", "Sir,", "Yours"]
