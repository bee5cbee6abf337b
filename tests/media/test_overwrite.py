"""An output replaces only an earlier output of its own kind, unless --force is given."""

import shutil
import wave
from pathlib import Path

import av
import cv2
import mido
import numpy as np
import pytest
import soundfile

from appliance.demo import melody
from appliance.errors import ThereminError
from appliance.media.output_kinds import TRACE
from appliance.media.overwrite import drafted
from appliance.storage.paths import app_paths
from appliance.storage.versioned_json import read_calibration
from tests.fakes.control_socket import PLAYING, scripted, sound, view
from tests.support.paths import STORED
from tests.support.videos import noise, write_video

RELEASED = STORED / "0.2.0"
# Each command line, less the name of its output, and a name that it accepts.
COMMANDS = {
    "wav": ("play clip.mp4 --wav", "out.wav"),
    "trace": ("play clip.mp4 --trace", "out.csv"),
    "midi": ("play clip.mp4 --midi", "out.mid"),
    "overlay": ("play clip.mp4 --overlay", "out.mp4"),
    "mask": ("segment out.jpg --out", "out.png"),
    "snapshot": ("snapshot", "out.png"),
    "calibration": ("calibrate clip.mp4 --out", "out.json"),
    "export": ("gestures export --store store.json", "out.json"),
    "text": ("gestures spell clip.mp4 --store store.json --save", "out.txt"),
}
every_kind = pytest.mark.parametrize("kind", COMMANDS)


@pytest.fixture(autouse=True)
def inputs(theremin, monkeypatch):
    write_video("clip.mp4", noise(3))
    cv2.imwrite("out.jpg", noise(1)[0])
    shutil.copyfile(RELEASED / "gestures.json", "store.json")
    # Finding two poses takes seconds, and has tests of its own.
    found = read_calibration(RELEASED / "calibration.json")
    monkeypatch.setattr("appliance.calibration.from_video.from_recording", lambda *_: found)
    with scripted(PLAYING, view(10), *(sound(10 + n / 20) for n in range(5)), then_stop=True):
        yield


def line(kind, name=None):
    words, usual = COMMANDS[kind]
    return *words.split(), "." if kind == "mask" else name or usual


def somebodys(path):
    """A file of the format that the name promises, which no command has written."""
    if path.suffix == ".wav":
        soundfile.write(path, np.full(4800, 0.1), 48000, "PCM_24")
    elif path.suffix == ".mp4":
        write_video(path, noise(2))
    elif path.suffix == ".png":
        cv2.imwrite(str(path), np.eye(48, 64, dtype=np.uint8) * 255)  # as a drawn mask is
    elif path.suffix == ".mid":
        mido.MidiFile(type=0, tracks=[[mido.Message("note_on")]]).save(path)
    elif path.suffix == ".json":
        shutil.copyfile(RELEASED / "gestures.json", path)  # another store
    else:
        path.write_text("time_s,milk\n")
    return path.read_bytes()


@every_kind
def test_somebodys_file_is_refused_by_name_until_forced(theremin, refusal, kind):
    before = somebodys(path := Path(COMMANDS[kind][1]))
    said = refusal(*line(kind))
    assert f"{path} exists" in said
    assert "--force" in said
    assert theremin(*line(kind), "--force").status == 0
    assert path.read_bytes() != before


@every_kind
def test_an_empty_file_and_an_earlier_output_are_replaced_and_stay_private(theremin, kind):
    (path := Path(COMMANDS[kind][1])).touch(0o600)
    for count in (3, 4):
        write_video("clip.mp4", noise(count))
        cv2.imwrite("out.jpg", noise(1, 16 * count)[0])
        before = path.stat().st_ino
        assert theremin(*line(kind)).status == 0
        assert path.stat().st_ino != before
        assert path.stat().st_mode & 0o777 == 0o600


def test_no_output_replaces_one_of_another_kind(theremin, refusal):
    made = {}
    for kind, (_, name) in COMMANDS.items():
        assert theremin(*line(kind), "--force").status == 0
        made[kind] = Path(name).read_bytes()
    for kind, (_, name) in COMMANDS.items():
        for other in made.keys() - {kind}:
            Path(name).write_bytes(made[other])
            assert f"{name} exists" in refusal(*line(kind)), (kind, other)


@pytest.mark.parametrize("option", ["--trace", "--midi", "--overlay"])
def test_a_wildcard_does_not_cost_the_first_recording(refusal, option):
    write_video("a.mp4", noise(3))
    assert "a.mp4 exists" in refusal("play", option, "a.mp4", "clip.mp4")


def test_a_take_is_replaced_by_neither_its_replay_nor_the_next_take(theremin, refusal):
    recording = "record", "take.wav", "--video", "take.mkv", "--seconds"
    assert theremin(*recording, 0.2).status == 0
    assert "take.wav exists, and may be a take" in refusal("play", "clip.mp4", "--wav", "take.wav")
    assert "take.mkv exists" in refusal("play", "clip.mp4", "--trace", "take.mkv")
    assert "take.wav exists" in refusal(*recording, 0.1)
    assert theremin(*recording, 0.1, "--force").status == 0
    assert soundfile.info("take.wav").duration == 0.1


def test_the_demo_keeps_to_the_rule(theremin, refusal, monkeypatch):
    monkeypatch.setattr(melody, "DURATION_S", 0.05)
    somebodys(Path("theremin-demo.wav"))
    assert "theremin-demo.wav exists" in refusal("demo")
    assert (theremin("demo", "--force").status, theremin("demo").status) == (0, 0)


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize(
    ("kind", "place"),
    [("calibration", "calibration"), ("export", "gestures"), ("trace", "config")],
)
def test_what_the_program_stores_is_no_place_for_an_output(theremin, refusal, kind, place, linked):
    name = stored = getattr(app_paths(), place)
    stored.parent.mkdir(exist_ok=True)
    if linked:
        (name := Path("link")).symlink_to(stored)
    assert "keeps its own data" in refusal(*line(kind, name))
    assert not stored.exists()
    if kind != "trace":  # these are the very files that the program would store
        assert theremin(*line(kind, name), "--force").status == 0
        assert "keeps its own data" in refusal(*line(kind, name))


def test_a_scale_that_the_settings_name_is_not_replaced(refusal):
    Path("fifth.scl").write_text("A fifth\n2\n3/2\n2/1\n")
    said = refusal(*line("trace", "fifth.scl"), "--set", "tuning.scale=fifth.scl")
    assert "fifth.scl exists" in said


def test_force_does_not_reach_an_input(refusal):
    assert "is an input" in refusal(*line("overlay", "clip.mp4"), "--force")


def test_an_export_that_has_become_a_store_is_kept(theremin, refusal):
    assert theremin(*line("export")).status == 0
    assert theremin("gestures", "import", "store.json", "--store", "out.json").status == 0
    assert "out.json exists" in refusal(*line("export"))


def test_an_export_is_as_private_as_its_store(theremin):
    Path("store.json").chmod(0o600)
    assert theremin(*line("export")).status == 0
    assert Path("out.json").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("text", "replaced"),
    [("call mecall me fist\n", True), ("call me later\n", False), ("call me\ncall me\n", False)],
)
def test_only_a_line_of_gesture_names_passes_for_spelt_text(theremin, text, replaced):
    Path("out.txt").write_text(text)
    assert (theremin(*line("text")).status == 0) == replaced
    assert (Path("out.txt").read_text() != text) == replaced


def test_a_file_that_is_saved_during_the_run_is_kept():
    path = Path("out.csv")
    with pytest.raises(ThereminError, match="exists"), drafted([(path, TRACE)]):
        path.write_text("mine")
    assert path.read_text() == "mine"


def test_signed_files_open_in_other_programs(theremin):
    # At this rate the samples end on an odd byte.
    outputs = "--wav", "a.wav", "--overlay", "a.mp4", "--set", "sound.rate_hz=8010"
    assert theremin("play", "clip.mp4", *outputs).status == theremin(*line("mask")).status == 0
    with wave.open("a.wav") as wav, av.open("a.wav") as tagged, av.open("a.mp4") as overlay:
        assert wav.getnframes() == len(soundfile.read("a.wav")[0]) == 801
        assert tagged.metadata["encoder"] == "theremin play"
        assert len(list(overlay.decode(video=0))) == 3
    assert cv2.imread("out.png", cv2.IMREAD_UNCHANGED).shape == (48, 64)
