"""The page for listening and correcting, in Chromium."""

import json
import re
import shutil

import numpy as np
import pytest

from sail import Turn
from sail.results.diarization import Diarization
from sail.results.document import Document
from sail.results.formats import json as our_json

playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
expect = playwright.expect

ODD = "</script><img src=x onerror=alert(1)>"
TURNS = [Turn(0, 2, "ann"), Turn(2, 3, "bob"), Turn(3.5, 9, "ann"), Turn(10, 14, "bob"), Turn(15, 16, ODD)]
TEXTS = ["Good morning.", "Yes.", "One two three four five six.", "你好，再见。", ODD]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def result():
    transcript = [
        {"start": turn.start, "end": turn.end, "text": text} for turn, text in zip(TURNS, TEXTS, strict=True)
    ]
    document = Document("call", 17.0, "bic", TURNS, [0.9, 0.4, 1.0, 0.99, 0.6])
    sound = 0.1 * np.sin(np.arange(17 * 16000) / 10)
    return Diarization.of(document).with_audio(sound, 16000).with_transcript(transcript)


@pytest.fixture
def page(browser, result, tmp_path):
    """Any error in a script, and any request but for the page and its sound, fails the test."""
    (path,) = result.save(tmp_path / "call.html")
    with browser.new_context(offline=True) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on(
            "request", lambda sent: sent.url.startswith(("blob:", path.as_uri())) or faults.append(sent.url)
        )
        page.goto(path.as_uri())
        yield page
    assert not faults


def saved(page, label, folder):
    with page.expect_download() as download:
        page.get_by_role("button", name=f"Save {label}").click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def owners(page):
    return page.locator(".turn b").all_text_contents()


def sound(page, name):
    return page.locator("audio").evaluate(f"element => element.{name}")


def test_a_click_plays_from_there_and_the_words_follow(page):
    assert (owners(page), page.locator(".turn p").all_text_contents()) == (
        [turn.speaker for turn in TURNS],
        TEXTS,
    )
    lane = page.locator(".lane").first
    lane.click(position={"x": lane.bounding_box()["width"] * 8.2 / 17, "y": 10})
    expect(page.locator(".current")).to_contain_text("你好，再见。")
    assert not sound(page, "paused") and sound(page, "duration") == pytest.approx(17, abs=0.1)
    assert sound(page, "played.start(0)") == pytest.approx(8.2, abs=0.1)

    page.keyboard.press("Space")
    page.get_by_role("button", name="Play a sample of ann").click()
    expect(page.locator(".current")).to_contain_text("One two")
    page.keyboard.press("Space")
    page.keyboard.press("ArrowUp")
    expect(page.locator(".heard")).to_have_text("Yes.")


def test_edits_are_saved_as_export_would_and_survive_a_reload(page, result, tmp_path):
    name = page.get_by_label("Name of speaker 1")
    name.fill("Ann <b>Lee")
    name.press("Enter")
    page.get_by_label("Merge bob into").select_option(label="into Ann <b>Lee")
    page.reload()
    expected = result.renamed({"ann": "Ann <b>Lee", "bob": "Ann <b>Lee"})
    assert saved(page, "RTTM", tmp_path).read_text("utf-8") == expected.as_text("rttm")
    assert saved(page, "transcript", tmp_path).read_text("utf-8") == expected.as_text("txt")
    path = saved(page, "JSON", tmp_path)
    assert json.loads(path.read_text("utf-8")) == json.loads(expected.as_text("json"))
    assert Diarization.of(our_json.read(path)).as_text("srt") == expected.as_text("srt")

    for _ in range(2):
        page.get_by_role("button", name="Undo").click()
    assert owners(page) == [turn.speaker for turn in TURNS]


def test_by_keyboard_at_a_phones_width(page, tmp_path):
    page.set_viewport_size({"width": 320, "height": 640})
    page.keyboard.press("n")
    expect(page.locator("#about")).to_contain_text("0:02 (40% sure)")
    page.keyboard.press("1")
    page.keyboard.press("n")
    expect(page.locator("#about")).to_contain_text("0:15 (60% sure)")
    page.get_by_label("Speaker of this turn").select_option(label="New speaker")
    assert owners(page) == ["ann", "ann", "ann", "bob", "speaker4"]
    assert re.search(
        r"\] ann: Good morning. Yes. One", saved(page, "transcript", tmp_path).read_text("utf-8")
    )
    page.keyboard.press("Control+z")
    page.keyboard.press("Control+z")
    page.keyboard.press("Control+y")
    assert owners(page) == ["ann", "ann", "ann", "bob", ODD]
    rights = page.locator("button:visible, select, input").evaluate_all(
        "all => all.map(each => each.getBoundingClientRect().right)"
    )
    assert max(rights) <= 320 == page.locator("html").evaluate("element => element.scrollWidth")
