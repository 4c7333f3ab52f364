import json
import shutil
from pathlib import Path

import lxml.html
import numpy as np
import pytest
from PIL import Image, ImageOps
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

import hwr
from hwr.cli import main
from hwr.collection.inputs import read_collection
from hwr.document.page import Line, Page
from hwr.formats.corrections import line_key
from hwr.imaging.pictures import pack_picture
from hwr.recognition.cutting import Cutter
from hwr.recognition.extraction import cut_lines
from scripts.figures.render_examples import alto
from tests.letters import page_in, write_layout
from tests.rendering import render_line, render_page, sentences, write_manifest

HOSTILE = "</textarea><script>document.title=1</script> <!-- end of lines --> =1+1 \"&amp;' {{x}}"


def recognized(folder, *lines, name="line"):
    """Make up a page of results. A word `cat/cot/cut` is doubtful, and has two alternatives."""
    results = []
    for number, line in enumerate(lines):
        words = []
        for word in line.split():
            text, *others = [word] if "<" in word else word.split("/")
            words.append(hwr.Word(text, (0, 1), (9, 0, 30, 9), 0.3 if others else 1, (*others,)))
        image = folder / f"{name}{number}.png"
        Image.fromarray(render_line(f"line {number}")).save(image)
        confidence = sum(word.confidence for word in words) / max(len(words), 1)
        read = hwr.Transcription(" ".join(w.text for w in words), tuple(words), confidence)
        results.append(hwr.RecognizedLine(Line(image.name, image=image), read))
    return hwr.RecognizedPage(Page(name, tuple(r.line for r in results)), tuple(results))


def show(browser, folder, *pages):
    hwr.write_review_page(pages, folder / "review.html")
    browser.get((folder / "review.html").as_uri())


def press(browser, *keys, holding=None):
    actions = ActionChains(browser, duration=0)
    if holding:
        actions.key_down(holding).send_keys(*keys).key_up(holding).perform()
    else:
        actions.send_keys(*keys).perform()


def each(browser, selector, attribute="textContent"):
    script = "return [...document.querySelectorAll(arguments[0])].map(e => e[arguments[1]])"
    return browser.execute_script(script, selector, attribute)


def texts(browser):
    return each(browser, "textarea", "value")


def save(browser, downloads):
    press(browser, "s", holding=Keys.CONTROL)
    return downloaded(browser, downloads)


def downloaded(browser, downloads):
    path = downloads / "review-corrections.json"
    WebDriverWait(browser, 30, 0.05).until(lambda _: path.exists() and path.stat().st_size)
    return path


def saved_lines(path):
    return [(line["id"], line["text"]) for line in json.loads(path.read_bytes())["lines"]]


def test_decode_correct_reload_save_and_retrain(browser, downloads, tmp_path):
    scans, truth = tmp_path / "scans", sentences(9)
    manifest = write_manifest(scans, truth[:3])
    Image.fromarray(render_page(truth[3:6]).image).save(scans / "bare.png")
    page = render_page(truth[6:], skew=2)
    Image.fromarray(page.image).save(scans / "page.png")
    (scans / "page.xml").write_bytes(alto(page, [""] * 3, "page.png"))
    inputs = [str(path) for path in (manifest, scans / "bare.png", scans / "page.xml")]
    review = tmp_path / "review.html"
    assert main(["decode", *inputs, "--format", "html", "-o", str(review)]) == 0
    shutil.rmtree(scans)

    browser.get(review.as_uri())
    for number, text in enumerate(truth):
        if number % 3 == 2:
            press(browser, Keys.DOWN)
        else:
            press(browser, "a", holding=Keys.CONTROL)
            press(browser, text, Keys.ENTER)
    corrected = texts(browser)
    browser.refresh()
    assert texts(browser) == corrected
    saved = save(browser, downloads)

    ids = ["lines-0000.png", "lines-0001.png"]
    ids += [f"{name}#line{number}" for name in inputs[1:] for number in (1, 2)]
    wanted = [text for number, text in enumerate(truth) if number % 3 != 2]
    assert saved_lines(saved) == list(zip(ids, wanted, strict=True))
    model = tmp_path / "my.hwr"
    result = hwr.train(saved, model, features="gmm")
    assert (result.training_lines + result.heldout_lines, result.problems) == (6, ())
    # Each text must have been saved with its own line's picture.
    read = hwr.Recognizer.load().decode_files(saved)
    assert (
        hwr.score(saved, {r.line.id: r.transcription.text for p in read for r in p.lines}).cer < 30
    )


def test_only_edited_and_confirmed_lines_are_saved(browser, downloads, tmp_path):
    show(browser, tmp_path, recognized(tmp_path, "one", "two", "three", "four", "five", "six"))
    assert each(browser, "#save", "disabled") == [True]
    press(browser, "é ", Keys.DOWN, Keys.ENTER, Keys.DOWN)
    press(browser, "x", Keys.BACKSPACE, Keys.DOWN, "x", Keys.ENTER, Keys.UP, Keys.ESCAPE)
    browser.refresh()
    assert each(browser, ".state") == ["edited", "confirmed", *["confirm"] * 4]
    assert saved_lines(save(browser, downloads)) == [("line0.png", "é one"), ("line1.png", "two")]


def test_alternatives_follow_their_words_through_edits(browser, tmp_path):
    show(browser, tmp_path, recognized(tmp_path, "𝔞 cat/cot/coat sat on/in it"))
    assert each(browser, ".shading mark") == ["cat", "on"]
    press(browser, "So ", Keys.TAB)
    press(browser, Keys.DOWN, Keys.DOWN, holding=Keys.ALT)
    assert each(browser, ".shading mark") == ["on"]
    browser.find_element("xpath", "//button[.='in']").click()
    assert texts(browser) == each(browser, ".shading") == ["So 𝔞 coat sat in it"]
    press(browser, Keys.TAB, holding=Keys.SHIFT)
    press(browser, "dog")
    assert texts(browser) == ["So 𝔞 dog sat in it"]
    press(browser, Keys.ESCAPE)
    assert each(browser, ".shading mark") == ["cat", "on"]
    press(browser, "z", holding=Keys.CONTROL)
    assert texts(browser) == ["So 𝔞 dog sat in it"]


def test_undo_stays_on_its_line_and_takes_back_a_confirmation(browser, tmp_path):
    show(browser, tmp_path, recognized(tmp_path, "one", "two"))
    press(browser, "my", Keys.ENTER, "x", Keys.ENTER)
    press(browser, "z", holding=Keys.CONTROL)
    assert each(browser, ".state") == ["confirmed", "edited"]
    press(browser, "zzzz", holding=Keys.CONTROL)
    assert (texts(browser), each(browser, ".state")) == (["myone", "two"], ["confirmed", "confirm"])


def test_a_paste_with_a_line_break_is_undone_whole(browser, tmp_path):
    show(browser, tmp_path, recognized(tmp_path, "one"))
    press(browser, "a", holding=Keys.CONTROL)
    browser.execute_cdp_cmd("Input.insertText", {"text": "new\ntext"})
    assert texts(browser) == ["new text"]
    press(browser, "z", holding=Keys.CONTROL)
    assert texts(browser) == ["one"]


def test_arabic_runs_leftwards_and_a_russian_keyboard_saves(browser, downloads, tmp_path):
    show(browser, tmp_path, recognized(tmp_path, "a"))
    browser.execute_cdp_cmd("Input.insertText", {"text": "سلام"})
    assert each(browser, ".writing", "dir") == ["rtl"]
    key = {"type": "keyDown", "key": "ы", "code": "KeyS", "modifiers": 2}
    browser.execute_cdp_cmd("Input.dispatchKeyEvent", key)
    assert saved_lines(downloaded(browser, downloads)) == [("line0.png", "سلامa")]


def test_at_double_size_the_header_hides_no_line(browser, downloads, tmp_path):
    size = {"width": 640, "height": 360, "deviceScaleFactor": 2, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    try:
        show(browser, tmp_path, recognized(tmp_path, *"abcdefgh"))
        press(browser, *[Keys.ENTER] * 7)
        save(browser, downloads)
        for _ in range(6):
            press(browser, Keys.UP)
            assert browser.execute_script(
                "const card = document.activeElement.closest('.line');"
                "const box = card.querySelector('img').getBoundingClientRect();"
                "return card.contains(document.elementFromPoint(box.left + 5, box.top + 2))"
            )
    finally:
        browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_a_withdrawn_correction_stays_withdrawn(browser, downloads, tmp_path):
    show(browser, tmp_path, recognized(tmp_path, "one", "two"))
    press(browser, "x", Keys.DOWN, "y")
    save(browser, downloads).rename(downloads / "earlier.json")
    press(browser, Keys.ESCAPE)
    save(browser, downloads)
    [page] = read_collection(downloads).pages
    assert [line.text for line in page.lines] == ["xone"]


def test_a_colleague_s_corrections_never_replace_one_s_own(browser, downloads, tmp_path):
    show(browser, tmp_path, recognized(tmp_path, "one", "two"))
    press(browser, "x", Keys.DOWN, "y")
    theirs = save(browser, downloads)
    browser.execute_script("localStorage.clear()")
    browser.refresh()
    press(browser, "my ")
    browser.find_element("id", "files").send_keys(str(theirs))
    WebDriverWait(browser, 30, 0.05).until(lambda _: texts(browser) == ["my one", "ytwo"])
    assert each(browser, ".rival:not([hidden]) button") == ["xone"]


@pytest.mark.parametrize("is_transcribed", [False, True])
def test_the_first_release_s_edits_are_still_in_the_browser(
    browser, tmp_path, monkeypatch, is_transcribed
):
    root = Path(__file__).parents[2]
    monkeypatch.chdir(root / "examples")
    options = [] if is_transcribed else ["--replace-text"]
    assert main(["decode", "page.xml", *options, "-o", str(tmp_path / "review.html")]) == 0
    browser.get((tmp_path / "review.html").as_uri())
    stored = json.loads((root / "tests/stored/review-storage-v1.json").read_bytes())
    browser.execute_script("Object.assign(localStorage, arguments[0])", stored)
    browser.refresh()
    assert texts(browser)[1] == "Mme Hélène wrote this"
    assert each(browser, ".state")[:3] == ["confirmed", "confirmed", "confirm"]


def test_sorting_spans_pages_and_survives_a_reload(browser, downloads, tmp_path):
    first, second = recognized(tmp_path, "a", "b/x b"), recognized(tmp_path, "c/x", name="other")
    show(browser, tmp_path, first, second)
    Select(browser.find_element("id", "order")).select_by_value("confidence")
    browser.refresh()
    assert texts(browser) == ["c", "b b", "a"]
    press(browser, Keys.ENTER, Keys.ENTER)
    assert saved_lines(save(browser, downloads)) == [("line1.png", "b b"), ("other0.png", "c")]


def test_edits_outlast_another_decoding_but_stay_with_their_image(browser, tmp_path):
    show(browser, tmp_path, recognized(tmp_path, "one", "two"))
    press(browser, "my ", Keys.DOWN, "my ")
    again = recognized(tmp_path, "One", "Two")
    Image.fromarray(render_line("another scan")).save(tmp_path / "line1.png")
    show(browser, tmp_path, again)
    assert texts(browser) == ["my one", "Two"]


def test_a_full_storage_is_reported(browser, downloads, tmp_path):
    show(browser, tmp_path, recognized(tmp_path, "one"))
    browser.execute_script("Storage.prototype.setItem = () => { throw new Error('full') }")
    press(browser, "x")
    assert browser.find_element("id", "no-storage").is_displayed()
    assert saved_lines(save(browser, downloads)) == [("line0.png", "xone")]


def test_markup_and_formulas_stay_text(browser, downloads, tmp_path):
    name = "=1+1 <img src=x onerror=alert(1)>\"'"
    show(browser, tmp_path, recognized(tmp_path, HOSTILE, name=name), recognized(tmp_path, "b"))
    assert (browser.title, texts(browser)) == ("Review", [HOSTILE, "b"])
    assert each(browser, ".shading") == [HOSTILE, "b"]
    press(browser, Keys.ENTER)
    [page] = read_collection(save(browser, downloads)).pages
    assert (page.id, page.lines[0].id, page.lines[0].text) == (name, f"{name}0.png", HOSTILE)


def test_a_bare_line_a_blank_line_and_a_problem_are_shown(tmp_path):
    Image.fromarray(render_line("a line")).save(tmp_path / "a.png")
    [page] = read_collection(tmp_path / "a.png").pages
    cut = Cutter().cut_page(page)
    bare = hwr.RecognizedPage(
        page, (hwr.RecognizedLine(cut.lines[0].line, hwr.Transcription()),), cut.size
    )
    failed = hwr.RecognizedPage(Page(""), (), problems=("<b>.png: is damaged",))
    hwr.write_review_page([failed, bare, recognized(tmp_path, "שלום עולם")], tmp_path / "r.html")
    document = lxml.html.parse(tmp_path / "r.html")
    assert document.xpath("//*[@id='lines']/p/text()") == ["<b>.png: is damaged"]
    assert document.xpath("//article/div/@dir") == ["ltr", "rtl"]
    assert document.xpath("//img/@width")[0] == str(cut.size[0])


def test_an_image_is_never_overwritten(tmp_path):
    with pytest.raises(hwr.InputError, match="is an input"):
        hwr.write_review_page([recognized(tmp_path, "one")], tmp_path / "line0.png")


def test_a_large_colour_scan_keeps_the_names_that_browsers_store_its_lines_under(tmp_path):
    layout = write_layout(tmp_path / "a.xml")
    with Image.open(tmp_path / "a.png") as small:
        tinted = ImageOps.colorize(small, (0, 0, 255), (255, 240, 0))
    tinted.resize((4 * small.width, 4 * small.height)).save(tmp_path / "a.png", "JPEG")
    with Image.open(tmp_path / "a.png") as large:
        grey = np.array(large.convert("L"))
    page = page_in(layout)
    whole = cut_lines(page, grey, page.scaled_to(large.size).lines).lines
    keys = [line_key(cut.line.id, pack_picture(cut.pixels, cut.mask)) for cut in whole]

    assert main(["decode", str(layout), "-o", str(tmp_path / "command.html")]) == 0
    hwr.write_review_page(hwr.Recognizer.load().decode_files(layout), tmp_path / "function.html")
    for name in "command.html", "function.html":
        assert lxml.html.parse(tmp_path / name).xpath("//article/@data-key") == keys
