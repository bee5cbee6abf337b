"""A take keeps its calibration and settings, so that its replay plays the same notes."""

import csv
from pathlib import Path

import av
import pytest
from msgspec.structs import replace

from appliance.demo.scene import Placing
from appliance.storage.paths import app_paths
from appliance.storage.versioned_json import read_calibration, write_stored
from tests.fakes.control_socket import PLAYING, scripted, sound, view
from tests.support.audio_analysis import WavAnalysis, midi_pitches
from tests.support.paths import STORED
from tests.support.videos import filmed
from tools.bench.tones import settings_with

FPS = 20
# The hand is in the middle of the default field, and a quarter of the way along this one.
FIELD = replace(
    read_calibration(STORED / "0.2.0" / "calibration.json"),
    outward_deg=180,
    low_edge=0.65,
    high_edge=1.05,
    ignored=(),
)
LOW = {"tuning.lowest": "A2", "tuning.highest": "A4"}


@pytest.fixture(scope="module")
def hands():
    return filmed(lambda _: Placing(0.75, 0.19), 1, 1)[0]


@pytest.fixture
def record(theremin, hands):
    """Records a second for each setup, which is a pair of changed settings and a calibration."""

    def take(*setups):
        views = [
            view(10 + second + n / FPS, hands, None, settings_with(changes), calibration)
            for second, (changes, calibration) in enumerate(setups)
            for n in range(FPS)
        ]
        with scripted(PLAYING, *views, sound(10), then_stop=True):
            assert "Wrote take.mkv" in theremin("record", "take.wav", "--video", "take.mkv").out

    return take


@pytest.fixture
def replayed(theremin):
    """The pitch in each second, in semitones from A4."""

    def semitones(*options, video="take.mkv"):
        outcome = theremin("play", video, "--wav", "again.wav", *options)
        assert outcome.status == 0, outcome.err
        heard = WavAnalysis("again.wav")
        seconds = range(round(heard.length_s))
        return [round(heard.cents(second + 0.7, second + 0.9) / 100) for second in seconds]

    return semitones


def test_a_replay_follows_the_take_and_not_todays_settings(record, replayed):
    record((LOW, FIELD), (LOW | {"tuning.octave": 1}, FIELD), (LOW, None))
    app_paths().config_folder.mkdir()
    app_paths().config.write_text("[tuning]\noctave = -1\n[camera]\nmirror = false\n")
    assert replayed("--trace", "a.csv", "--midi", "a.mid") == [-18, -6, -12]
    with open("a.csv", newline="") as file:
        notes = [row["readout"].split()[0] for row in csv.DictReader(file)]
    assert notes[FPS - 1 :: FPS] == ["Eb3", "Eb4", "A3"]
    pitches = list(midi_pitches("a.mid"))
    played = [next(cents for time_s, cents in pitches if time_s > s + 0.9) for s in range(3)]
    assert [round(cents / 100) for cents in played] == [-18, -6, -12]


def test_the_command_line_wins_over_the_take(record, replayed, theremin):
    record((LOW | {"tuning.octave": 1}, FIELD))
    Path("other.toml").write_text("[tuning]\nlowest = 'A4'\nhighest = 'A6'\n")
    write_stored(Path("field.json"), replace(FIELD, low_edge=0.55, high_edge=0.95))
    assert replayed("--set", "tuning.octave=0") == [-18]
    assert replayed("--preset", "bass", "--set", "voice.name=sine") == [-30]
    assert replayed("--config", "other.toml") == [6]
    assert replayed("--calibration", "field.json") == [0]
    said = theremin("play", "take.mkv", "--trace", "a.csv").out
    assert "the take's own settings and calibration" in said


def test_a_preset_leaves_the_takes_field_in_place(record, replayed):
    record(({"pitch.low_edge": 0.45, "pitch.high_edge": 0.85, "tuning.octave": 1}, None))
    assert replayed("--preset", "default") == [6]


def test_a_scale_of_its_own_is_kept_without_its_file(record, replayed):
    scale = {"tuning.scale": [0, 4.000001], "tuning.scale_period": 19.02, "tuning.key": "Bb"}
    record((scale | {"tuning.correction": 1.0}, None))
    assert replayed() == [1]


def test_a_take_neither_raises_the_level_nor_holds_an_address(record, replayed):
    record((LOW | {"sound.ceiling_db": 0, "osc.address": "anna.local:9000"}, None))
    assert replayed() == [-12]
    assert WavAnalysis("again.wav").peak(0, 1) <= 10 ** (-12 / 20)
    assert b"anna.local" not in Path("take.mkv").read_bytes()


def test_a_piece_that_is_copied_out_of_a_take_keeps_them(record, replayed):
    record((LOW, FIELD), (LOW, FIELD))
    with av.open("take.mkv") as take, av.open("piece.mkv", "w") as piece:
        stream = piece.add_stream_from_template(take.streams.video[0])
        for packet in list(take.demux())[FPS - 1 : 2 * FPS]:
            packet.stream = stream
            piece.mux(packet)
    assert replayed(video="piece.mkv") == [-18]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"format":1', b'"format":2', "has format 2"),
        (b'"content":', b'"content";', "is damaged"),
        (b'"A2"', b'"H2"', "cannot be used"),
    ],
)
def test_a_setup_that_cannot_be_read_is_not_passed_over(record, refusal, old, new, message):
    record((LOW, None))
    Path("take.mkv").write_bytes(Path("take.mkv").read_bytes().replace(old, new))
    said = refusal("play", "take.mkv", "--wav", "again.wav")
    assert "take.mkv" in said
    assert message in said
