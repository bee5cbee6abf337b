"""The page in Chromium, at a phone's size, against the real service and a clocked sound card."""

import os
from pathlib import Path

import numpy as np
import pytest

from appliance.settings.file.adjustments import ADJUSTABLE
from appliance.settings.file.source import Source
from appliance.storage.paths import app_paths
from tests.support.audio_analysis import CEILING, WavAnalysis
from tests.support.box import NOTE
from tests.support.calibration_poses import HIGH, LOW
from tests.support.processes import until

MARKUP = "<img src=x onerror=alert(1)>"
SCREENS = "play setup/sound setup/field setup/songs setup/box practise/tools practise/exercises"
UNNAMED_CONTROLS = """() => [...document.querySelectorAll("a, button, input, select, audio")]
  .filter((it) => it.offsetParent && !(it.ariaLabel || it.textContent.trim() || it.labels?.length))
  .map((it) => it.outerHTML)"""


def pair(page, site, name="Test phone"):
    page.goto(f"{site.url}#pair={site.printed_secret()}")
    page.get_by_label("A name for this phone").fill(name)
    tap(page, "Pair")
    page.wait_for_selector(".play .picture[data-hands='2']")


def tap(page, name):
    page.get_by_role("button", name=name, exact=True).tap()


def visit(page, *links):
    for name in links:
        page.get_by_role("link", name=name, exact=True).tap()


def shows(page, text, within="body"):
    page.locator(within).get_by_text(text).locator("visible=true").first.wait_for()


def peaks_hz(box):
    """The frequencies that stand out in what the card plays next, the strongest first."""
    sound = box.listener.recorded_after(0.2)[-9600:]
    levels = np.abs(np.fft.rfft(sound * np.hanning(len(sound))))
    tops = (levels > np.roll(levels, 1)) & (levels > np.roll(levels, -1))
    found = np.flatnonzero(tops & (levels > 0.1 * levels.max()) & (levels > 10))
    return (5 * found[np.argsort(-levels[found])]).tolist()


def sounds(box, pitch_hz):
    return any(abs(peak / pitch_hz - 1) < 0.03 for peak in peaks_hz(box))


def watches(site):
    """Whether the server holds a socket of the control socket's type."""
    rows = map(str.split, Path("/proc/net/unix").read_text().splitlines())
    sockets = {f"socket:[{row[6]}]" for row in rows if row[4] == "0005"}
    held = Path(f"/proc/{site.process.pid}/fd").iterdir()
    return any(Path(os.path.realpath(path)).name in sockets for path in held)


@pytest.fixture
def playing(page, site, box):
    box.write_settings(f"{site.settings}[presets.quiet]\nsound.ceiling_db = -30\n")
    site.start()
    box.start()
    return box


def test_an_evening_from_pairing_to_a_saved_sound_and_a_set_list(page, site, playing):
    box = playing
    pair(page, site)
    box.until_sounding()
    heard = box.status().heard
    assert page.inner_text("#letter") + page.inner_text("#octave") == heard.message[0] + "4"
    tap(page, "Mute")
    box.until_silent()
    shows(page, "Muted.", "#tuner")
    tap(page, "Mute")
    box.camera(hands=NOTE[:1])
    shows(page, "One hand seen. Bring the other hand into view.", "#tuner")
    box.camera(hands=NOTE)
    box.until_sounding()

    visit(page, "Set up")
    assert page.locator("[data-screen^='setup'] .pedal > :is(label, fieldset)").count() == len(
        [name for name in ADJUSTABLE if not name.startswith("practice.")]
    )
    before = app_paths().config.read_bytes()
    assert not sounds(box, 3 * heard.pitch_hz)
    page.get_by_role("radio", name="square").tap()
    until(lambda: sounds(box, 3 * heard.pitch_hz))
    page.get_by_role("slider", name="Octave").press("ArrowUp")
    until(lambda: sounds(box, 2 * heard.pitch_hz) and not sounds(box, heard.pitch_hz))
    page.get_by_role("combobox", name="Lowest").select_option("C7")
    shows(page, "must be above", "#toast")
    assert app_paths().config.read_bytes() == before

    tap(page, "Save as…")
    page.get_by_role("textbox").fill(MARKUP)
    page.keyboard.press("Enter")
    box.until(lambda status: status.preset == MARKUP)
    page.locator("#save:disabled").wait_for()
    dial = page.locator(".knob:has([aria-label=Brightness]) .dial")
    dial.drag_to(dial, source_position={"x": 60, "y": 38}, target_position={"x": 16, "y": 38})
    tap(page, "Save")
    until(lambda: Source().load()[MARKUP].voice.brightness == 0.5)
    presets = Source().load()
    assert (presets[MARKUP].voice.name, presets[MARKUP].tuning.octave) == ("square", 1)
    assert presets["default"].voice.name == "sine"

    visit(page, "Set list")
    for name in "cello", "quiet", MARKUP:
        tap(page, f"Add {name}")
    tap(page, f"Move {MARKUP} up")
    page.keyboard.press("Enter")  # the focus has moved with the song
    box.until(lambda status: status.set_list == (MARKUP, "cello", "quiet"))
    visit(page, "Play")
    shows(page, MARKUP, ".song")
    tap(page, "Previous song")
    until(lambda: 0 < box.listener.level() < 0.2 * CEILING)
    assert page.locator("main img").count() == 0

    # No way of changing or saving a sound lifts this song's ceiling.
    phone = site.paired()
    for values in {"sound.ceiling_db": 0}, {"camera.device": "/x"}, {"tuning.scale": "x.scl"}:
        assert "only with" in phone.do("Adjust", values=values).json()["message"]
    assert phone.do("SaveAs", name="copy").status == 200
    assert Source().load()["copy"].sound.ceiling_db == -30
    assert phone.do("ChoosePreset", name="cello").status == 200
    assert "already" in phone.do("SaveAs", name=" Quiet").json()["message"]
    assert "elsewhere" in phone.do("OrderSongs", names=[], before=["cello"]).json()["message"]


def test_it_calibrates_and_outlasts_a_restart_until_it_is_revoked(page, site, playing, theremin):
    box = playing
    page.goto(site.url)
    shows(page, "Pair by the box's button")
    assert page.locator("canvas").count() == 0
    pair(page, site, MARKUP)
    visit(page, "Set up", "Box", "Calibrate")  # the doctor works meanwhile
    tap(page, "Calibrate")
    box.camera(hands=())
    for step, hands in ("low pose", LOW), ("high pose", HIGH):
        page.locator(f".poses [data-step='{step}'][aria-current] svg").wait_for()
        box.camera(hands=hands)
    shows(page, "Calibrated.", "#prompt")
    until(lambda: sounds(box, 880))

    visit(page, "Box")
    shows(page, MARKUP, "#phones")
    shows(page, "runs the network", "#findings")
    visit(page, "Play")
    box.pull_the_plug()
    shows(page, "The theremin is not running.", "#tuner")
    shows(page, "stopped", "header")
    site.process.kill()
    shows(page, "The box does not answer.", "#tuner")
    site.start()
    box.start()
    page.wait_for_selector(".play .picture[data-hands='2']")
    tap(page, "Mute")
    box.until(lambda status: status.muted)

    assert theremin("remote", "revoke", MARKUP).status == 0
    shows(page, "Pair this phone")


def test_it_practises_and_a_take_is_heard_reported_and_downloaded(page, site, playing):
    box = playing
    pair(page, site)
    cents = box.until_sounding()
    with site.paired().stalled():  # which holds up nobody else
        tap(page, "Record")
        shows(page, "Recording", "#record")
        until(lambda: sum(it.stat().st_size for it in app_paths().takes.glob("*.wav")) > 200_000)
        page.locator("#record[aria-pressed=true]").tap()
        box.until(lambda status: not status.recording)

    for screen in SCREENS.split():
        page.goto(f"{site.url}#{screen}")
        page.locator(f"[data-screen='{screen}']").wait_for()
        assert page.evaluate("document.querySelector('main').scrollWidth") == 360, screen
        assert page.evaluate(UNNAMED_CONTROLS) == []

    visit(page, "Takes")
    (take,) = app_paths().takes.glob("*.wav")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the WAV").tap()
    assert download.value.suggested_filename == take.name
    assert download.value.path().read_bytes() == take.read_bytes()
    downloaded = WavAnalysis(download.value.path())
    assert downloaded.cents(1.2, 1.8) == pytest.approx(cents, abs=15)
    assert page.locator("audio").evaluate("(it) => it.play().then(() => it.duration)") == (
        pytest.approx(downloaded.length_s, abs=0.01)
    )
    tap(page, f"Report on {take.stem}")
    page.get_by_role("cell", name=box.status().heard.message[0]).first.wait_for()
    tap(page, f"Delete {take.stem}")
    tap(page, "Delete")
    until(lambda: not take.exists())

    box.camera(hands=())
    box.until_silent()
    visit(page, "Play along")
    page.get_by_role("combobox", name="Note").select_option("A3")
    until(lambda: sounds(box, 220))
    page.locator("#drone[aria-pressed=true]").tap()
    box.until_silent()
    page.get_by_role("slider", name="Tempo").press("End")
    box.until(lambda status: status.practice.bpm == 300 and not status.practice.metronome)
    tap(page, "Metronome")
    until(lambda: box.listener.level() > 0.02)
    page.locator("#metronome[aria-pressed=true]").tap()
    visit(page, "Exercises")
    tap(page, "Start Find one note, and hold it")
    shows(page, "Your turn", "#lesson")
    box.camera(hands=NOTE)
    shows(page, "A4", "#scores")

    # Without a connection to the instrument, the server can ask it for no picture.
    assert watches(site)
    page.goto("about:blank")
    until(lambda: not watches(site))


def test_the_demo_serves_drawn_hands_and_keeps_nothing(site):
    site.start("demo", "--remote", "--set", "sound.device=none-such")
    phone, before = site.stranger(), app_paths().config.read_bytes()
    assert phone.pair(site.printed_secret()).status == 200
    with phone.opened("/api/events") as events:
        assert any(b'"note":"E4"' in line for line in events)
    assert phone.do("SaveAs", name="mine").status == 200
    site.process.terminate()
    assert site.process.wait() == 0
    assert not phone.reachable
    assert app_paths().config.read_bytes() == before
    assert not app_paths().phones.exists() and not app_paths().state_folder.exists()
