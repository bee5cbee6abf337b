"""Reading settings: files as people save them, presets, and every kind of mistake."""

import math
import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.errors import ThereminError
from appliance.service.ipc.messages import VisionOrders
from appliance.settings.file.keys import KEYS
from appliance.settings.file.presets import BUILT_IN, PLAIN
from appliance.settings.file.reference_page import page
from appliance.settings.file.sample import sample
from appliance.settings.file.source import Source, find_preset
from appliance.settings.file.values import as_toml
from appliance.settings.schema import Settings
from appliance.storage.paths import app_paths
from tests.support.paths import REPOSITORY

NUMBERS = [key for key in KEYS.values() if key.kinds in ({int}, {float})]


def given_as(*assignments, preset=None):
    return Source(None, assignments, preset).settings()


def presets_of(text, *assignments):
    return Source(None, assignments).parse(text).presets


def written(text):
    return presets_of(text)[PLAIN]


def save_usual(text):
    app_paths().config_folder.mkdir(exist_ok=True)
    app_paths().config.write_text(text)


def test_the_reference_page_is_current():
    stored = (REPOSITORY / "docs/settings.md").read_text(encoding="utf-8")
    assert stored == page(), (
        "run: uv run python -m appliance.settings.file.reference_page > docs/settings.md"
    )


def test_every_default_passes_its_own_check():
    assert given_as(*(f"{key.name}={as_toml(key.default)}" for key in KEYS.values())) == Settings()


def test_the_sample_fixes_no_value_so_that_later_defaults_apply():
    def values(tree):
        return sum(values(inner) if isinstance(inner, dict) else 1 for inner in tree.values())

    assert values(tomllib.loads(sample())) == 0


def test_uncommenting_the_sample_gives_every_key_its_default():
    text = re.sub(r"(?m)^#(?=\S)", "", sample())
    tree = tomllib.loads(text)
    assert all(key.field in tree[key.section] for key in KEYS.values())
    assert written(text) == Settings()
    assert presets_of(re.sub(r"(?m)^# {5}", "", sample()))["low"].tuning.lowest == "C2"


def test_set_wins_over_a_file_saved_on_windows(tmp_path):
    config = tmp_path / "mine.toml"
    text = "[Pitch]\r\nLow_Edge = 0.6\r\nhigh_edge = 0.9\r\n[sound]\r\ndevice = 'bühne'\r\n"
    config.write_bytes(text.encode("utf-8-sig"))
    settings = Source(config, ("pitch.high_edge = .8", "camera.mirror=False")).settings()
    assert (settings.pitch.low_edge, settings.pitch.high_edge) == (0.6, 0.8)
    assert (settings.sound.device, settings.camera.mirror) == ("bühne", False)
    assert settings.volume == Settings().volume


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("tuning.lowest", "A2", "A2"),
        ("tuning.lowest", "f#3  # for the second song", "F#3"),
        ("tuning.lowest", "\u201cbb2\u201d", "Bb2"),
        ("tuning.lowest", "220", 220.0),
        ("tuning.lowest", '"196 Hz"', 196.0),
        ("tuning.lowest", "196hz", 196.0),
        ("tuning.scale", "[\n  0,  # the root\n  4, 7.0,\n]", (0.0, 4.0, 7.0)),
        ("tuning.scale", "0, 4, 7", (0.0, 4.0, 7.0)),
        ("camera.mirror", "False", False),
        ("camera.mirror", "off", False),
        ("midi.mode", "CONTROLLERS", "controllers"),
        ("sound.ceiling_db", "\u221218 dB", -18.0),
        ("sound.rate_hz", "44100.0", 44100),
        ("sound.device", "hw:CARD=USB,DEV=0", "hw:CARD=USB,DEV=0"),
        ("sound.device", '"a # b"  # c', "a # b"),
        ("osc.address", "[::1]:9000", "[::1]:9000"),
        ("pitch.low_edge", "\xa0.5", 0.5),
    ],
)
def test_values_are_understood_as_people_type_them(name, typed, value):
    key = KEYS[name]
    read = key.of(written(f"[{key.section}]\n{key.field} = {typed}\n[volume]\n"))
    assert (read, type(read)) == (value, type(value))


def test_a_section_may_be_added_again_at_the_end():
    assert written(sample() + "[sound]\nceiling_db = -30").sound.ceiling_db == -30


@pytest.mark.parametrize("more", ["", "[tuning]\nlowest = C3"])
def test_any_valid_toml_is_read(more):
    text = '[presets."Solo [live]"]\ntuning.octave = 1\n[presets."a=b # c"]\n'
    text += 'midi.device = """\nx"""\ntuning.scale = [ # one = 1\n0,\n7 ]\n'
    presets = presets_of(text + more)
    assert presets["Solo [live]"].tuning.octave == 1
    assert (presets["a=b # c"].midi.device, presets["a=b # c"].tuning.scale) == ("x", (0, 7))


def test_names_need_no_quotes():
    text = "[presets.Große Bühne]\n\xa0tuning.octave = 1\n\xa0\n[gestures.actions]\nmy wave = mute"
    assert presets_of(text)["Große Bühne"].gestures.actions["my wave"] == "mute"


@pytest.mark.parametrize("typed", ["0 2 3,5 7", "0, 2, 3,5, 7", "[0, 2, 3,5, 7]", "0;2;3,5;7"])
def test_a_decimal_comma_in_a_list_is_not_split(refusal, typed):
    assert "decimal point" in refusal("config", "set", "tuning.scale", *typed.split())
    assert "decimal point" in refusal("demo", "--set", f"tuning.scale={typed}")
    assert given_as("tuning.scale=0,2,3.5,7").tuning.scale == (0, 2, 3.5, 7)


def test_a_preset_may_set_what_changes_without_closing_a_device():
    presets = presets_of("[presets.left]\ncamera.mirror = false\nvision.network_hz = 6")
    assert (presets["left"].camera.mirror, presets["left"].vision.network_hz) == (False, 6)
    assert VisionOrders(presets["left"]).devices == VisionOrders(presets[PLAIN]).devices


def test_text_is_taken_as_typed():
    settings = given_as("sound.device=hw:CARD=USB,DEV=0 #2", "camera.device=2")
    assert (settings.sound.device, settings.camera.device) == ("hw:CARD=USB,DEV=0 #2", "2")


def test_a_pair_is_judged_once_both_are_given():
    pitch = given_as("pitch.high_edge=0.4", "pitch.low_edge=0.1").pitch
    assert (pitch.low_edge, pitch.high_edge) == (0.1, 0.4)


def test_a_preset_wins_over_the_file_and_set_over_both():
    text = """
        [tuning]
        octave = 1
        [sound]
        ceiling_db = -20
        [presets.Quiet]
        sound.ceiling_db = -30
        "tuning.octave" = -1
        [presets.BASS.tuning]
        lowest = "E2"
        [presets.same]
    """
    presets = presets_of(text, "tuning.octave=0")
    assert list(presets) == [PLAIN, *BUILT_IN, "Quiet", "same"]
    assert [presets[name].sound.ceiling_db for name in (PLAIN, "Quiet")] == [-20, -30]
    assert {settings.tuning.octave for settings in presets.values()} == {0}
    assert (presets["bass"].tuning.lowest, presets["bass"].tuning.highest) == ("E2", "A5")
    assert presets["same"] == presets[PLAIN]
    assert find_preset(" quiet", presets) == "Quiet"
    with pytest.raises(ThereminError, match=r"Did you mean Quiet\? The presets are default, "):
        find_preset("quite", presets)


def test_a_table_adds_to_the_layer_below_and_keeps_its_spelling():
    text = '[gestures.actions]\nFIST = none\n"My Wave" = "preset Mine"\n[presets.mine]'
    actions = presets_of(text, "gestures.actions.Three=mute")[PLAIN].gestures.actions
    kept = {k: v for k, v in Settings().gestures.actions.items() if k != "fist"}
    assert actions == {**kept, "FIST": "none", "My Wave": "preset Mine", "Three": "mute"}


def test_a_scala_file_is_found_beside_the_file_or_the_shell_that_names_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_usual('tuning.scale = "a.scl"')
    (app_paths().config_folder / "a.scl").write_text("thirds\n2\n400.\n2/1")
    Path("a.scl").write_text("fifths\n2\n700.\n2/1")
    assert given_as().tuning.scale == (0, 4)
    assert given_as("tuning.scale=a.scl").tuning.scale == (0, 7)


def test_a_built_in_preset_cannot_make_the_file_invalid(theremin, refusal, monkeypatch):
    monkeypatch.setitem(BUILT_IN, "narrow", {"pitch.high_edge": 0.6})
    save_usual("[pitch]\nlow_edge = 0.7")
    assert "narrow" not in Source().load()
    status, out, _ = theremin("config", "check")
    assert status == 0
    assert "narrow is left out" in out
    assert "must be less than pitch.high_edge (0.6)" in refusal("demo", "--preset", "narrow")
    with pytest.raises(ThereminError, match="contradicts your settings"):
        find_preset("narrow", Source().load())


def test_set_need_only_agree_with_the_preset_that_is_asked_for():
    save_usual("[presets.left]\npitch.low_edge = 0.1\n[presets.right]\npitch.low_edge = 0.8")
    assert given_as("pitch.high_edge=0.7").pitch.high_edge == 0.7
    assert given_as("pitch.high_edge=0.3", preset="left").pitch.high_edge == 0.3
    with pytest.raises(ThereminError, match=r"--set: pitch\.low_edge"):
        given_as("pitch.high_edge=0.7", preset="right")


def test_paths_in_the_usual_file_start_from_its_folder(tmp_path):
    text = '[vision]\nmodel = "mine.tflite"\n[camera]\ndevice = "pi"'
    save_usual(text)
    assert given_as().vision.model == str(app_paths().config_folder / "mine.tflite")
    assert given_as().camera.device == "pi"
    (tmp_path / "mine.toml").write_text(text)
    assert Source(tmp_path / "mine.toml").settings().vision.model == "mine.tflite"


@pytest.mark.parametrize("key", NUMBERS, ids=lambda key: key.name)
def test_numbers_out_of_range_are_refused_by_name(key):
    for value in (math.nan, math.inf, -math.inf, key.meta.ge - 1, key.meta.le + 1, "true", ""):
        with pytest.raises(ThereminError, match=f"{key.name} cannot be .* from "):
            given_as(f"{key.name}={value}")


@given(st.sampled_from(list(KEYS)), st.text() | st.floats().map(str) | st.integers().map(str))
def test_any_text_is_accepted_or_refused_by_name(name, text):
    try:
        given_as(f"{name}={text}")
    except ThereminError as error:
        assert name in str(error)


SCRAPS = [
    *KEYS,
    *"[]{}=\"'#,.\n\r\0 ",
    '"""',
    "presets",
    "1e999",
    "9" * 5000,
    "1979-05-27",
    "[" * 900,
]


@given(st.lists(st.sampled_from(SCRAPS) | st.text(max_size=3)).map("".join))
def test_any_file_is_accepted_or_refused_with_its_line(text):
    for whole in (text, f"tuning.lowest = {text}", f"[presets.a]\ntuning.scale = {text}"):
        try:
            presets_of(whole)
        except ThereminError as error:
            assert re.search(r"config\.toml, line \d+: ", str(error))
            assert len(str(error)) < 700


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("pitch.lowedge=0.5", "Did you mean pitch.low_edge?"),
        ("mirror=false", "Did you mean camera.mirror?"),
        ("zzz=1", "`theremin config show` lists them"),
        ("pitch.zzz=1", "The settings of [pitch] are low_edge, "),
        ("pitch.low_edge", "section.key=value"),
        ("sound.rate_hz=44100.5", "a whole number"),
        ("camera.mirror=maybe", "true or false"),
        ("midi.mode=note", "It must be notes or controllers. Did you mean notes?"),
        ("tuning.lowest=H3", "a note such as A3"),
        ("pitch.low_edge=0.95", "pitch.low_edge (0.95) must be less than pitch.high_edge (0.95)"),
        ("volume.full_size=0.4", "volume.full_size (0.4) must be less than volume.silent_size"),
    ],
)
def test_a_bad_assignment_is_explained(refusal, assignment, message):
    assert message in refusal("demo", "--set", assignment)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\n[sond]", "line 2: there is no section [sond]. Did you mean sound?"),
        (b"mirror = false", "Did you mean camera.mirror?"),
        (b"[sound]\nmirror = false", "camera.mirror? It belongs in another section"),
        (b"[pitch]\nlow_edge = nan", "line 2: pitch.low_edge cannot be nan"),
        (b"[pitch]\nlow_edge = [1]", "pitch.low_edge cannot be [1]"),
        (b"[pitch]\nlow_edge = 0,6", "Write a decimal point as a dot"),
        (b"[pitch]\nlow_edge 0.5", "line 2: 'low_edge 0.5' is not a setting"),
        (b"[pitch]\nlow_edge =", "line 2: pitch.low_edge has no value"),
        (b"[pitch]\r\rlow_edge = 0.96", "line 3: pitch.low_edge (0.96) must be less than"),
        (b"[pitch]\nlow_edge = 0.5\nLOW_EDGE = 0.6", "line 3: pitch.low_edge is already set on"),
        (b'[sound]\ndevice = "hw:1\n[pitch]', "line 2: sound.device cannot be"),
        (b'[sound]\ndevice = "a\\u0000"', "sound.device cannot be"),
        (b"[presets.a]\nsound.rate_hz = 8000", "a preset cannot change sound.rate_hz"),
        (b"[presets.a]\npitch.low_edge = 0.99", "line 2: pitch.low_edge (0.99) must be less"),
        (b"[presets.a]\nlowest = 'C3'", "Did you mean tuning.lowest?"),
        (b"[gestures.actions]\na = 'preset celo'\nb = 'mute'", "line 2: gestures.actions chooses"),
        (b"[gestures.actions]\nwave = 'mut'\nb = 'mute'", "line 2: gestures.actions.wave cannot"),
        (b"[gestures.actions]\na = 'mute'\nA = 'none'", "line 3: gestures.actions.A is already"),
        (b"[tuning]\nscale = 'absent.scl'", "line 2: Cannot read the scale"),
        (b"[tuning]\nscale = [0, 2,\n\n[sound]\n", "line 2: tuning.scale cannot be [0, 2,"),
        (b"[tuning]\nscale = [\n0,\n]\nkey = D\noctave = 9", "line 6: tuning.octave cannot"),
        (b"[midi]\nchannel = 1\nchannel = 2", "line 3: midi.channel is already set"),
        (b"[midi]\nfine = 1\n[midi]\nfine = 0", "line 4: midi.fine is already set on line 2"),
        (b"[[midi]]\nchannel = 1", "line 1: there is no setting 'midi'"),
        (b"[tuning]\nscale = 0 2 3,5 7", "line 2: tuning.scale cannot be '0 2 3,5 7'"),
        (b"[presets.Default]", "another name"),
        pytest.param(b"".join(b"[presets.a%d]\n" % n for n in range(99)), "64 presets", id="many"),
        pytest.param(b"midi.channel = 0x" + b"f" * 3900, "midi.channel", id="endless"),
        pytest.param(b"midi.channel = " + b"[" * 470 + b"]" * 470, "midi.channel", id="deep"),
        pytest.param(b"midi.channel = {" + b"a." * 450 + b"a=1}", "midi.channel", id="dotted"),
        ("[pitch]".encode("utf-16"), "UTF-8"),
        pytest.param(b"#" * 1_000_001, "over 1 MB", id="huge"),
    ],
)
def test_a_bad_file_is_explained(refusal, content, message):
    Path("mine.toml").write_bytes(content)
    said = refusal("config", "check", "--config", "mine.toml")
    assert "mine.toml" in said
    assert message in said


@pytest.mark.parametrize("name", ["absent.toml", "."])
def test_an_unreadable_file_is_explained(refusal, name):
    assert f"Cannot read settings from {name}" in refusal("demo", "--config", name)
