"""`theremin config`: what it prints, and what it does to the owner's file."""

import shlex
import shutil
import stat
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.settings.editing.save import change
from appliance.settings.editing.toml_edit import with_value
from appliance.settings.file.names import resolve
from appliance.settings.file.sample import sample
from appliance.settings.file.source import Source
from appliance.storage.paths import app_paths
from tests.fakes.control_socket import scripted, status
from tests.support.paths import STORED

MINE = Path("mine.toml")
HERE = "--config", "mine.toml"


@pytest.fixture
def edited(theremin):
    """The bytes of a file after a command that must succeed."""

    def command(before, *arguments):
        MINE.write_bytes(before)
        code, _, err = theremin("config", *arguments, *HERE)
        assert code == 0, err
        return MINE.read_bytes()

    return command


@pytest.fixture
def editor(monkeypatch):
    def use(script):
        monkeypatch.setenv("VISUAL", f"sh -c {shlex.quote(script)} editor")

    return use


def test_set_starts_from_the_sample_and_uses_the_commented_place(theremin):
    assert theremin("config", "set", "sound.ceiling_db", "-18").status == 0
    assert app_paths().config.read_text() == sample().replace(
        "#ceiling_db = -12.0", "ceiling_db = -18.0"
    )
    assert theremin("config", "get", "Sound.Ceiling_dB").out == "-18.0\n"
    assert theremin("config", "reset", "sound.ceiling_db").status == 0
    assert app_paths().config.read_text() == sample()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b'[Tuning]\n  Lowest="F#3"  # mine\n', b'[Tuning]\n  Lowest="C3"  # mine\n'),
        (b"[tuning]\nlowest = F#3 # mine", b'[tuning]\nlowest = "C3" # mine\n'),
        (
            b"\xef\xbb\xbf[tuning]\r\noctave = 1\r\n\r\n[sound]",
            b'\xef\xbb\xbf[tuning]\r\noctave = 1\r\nlowest = "C3"\r\n\r\n[sound]',
        ),
        (b"# nothing yet", b'# nothing yet\n\n[tuning]\nlowest = "C3"\n'),
        (b"tuning.octave = 1\n[sound]\n", b'tuning.octave = 1\ntuning.lowest = "C3"\n[sound]\n'),
        (b"tuning = {octave=1, lowest=99}\n", b'tuning = {octave=1, lowest="C3"}\n'),
        (b"tuning = {octave = 1}\n", b'tuning = {octave = 1, lowest = "C3"}\n'),
        (
            b"[tuning]\nkey = F# # up\n[sound]\nceiling_db = -18 dB\n[tuning]\nlowest = A3\n",
            b'[tuning]\nkey = F# # up\n[sound]\nceiling_db = -18 dB\n[tuning]\nlowest = "C3"\n',
        ),
        (b'[tuning]\n# lowest = "E2"\n', b'[tuning]\n# lowest = "E2"\nlowest = "C3"\n'),
        (b'[tuning]\nlowest = "H3"\n', b'[tuning]\nlowest = "C3"\n'),
        (b'[tuning]\nlowest = "A3 # open\n', b'[tuning]\n#lowest = "A3 # open\nlowest = "C3"\n'),
        (b"[tuning]\nlowest = 99\nlowest = 98\n", b'[tuning]\nlowest = "C3"\n#lowest = 98\n'),
    ],
)
def test_set_changes_or_mends_one_line_and_keeps_the_rest(edited, before, after):
    assert edited(before, "set", "tuning.lowest", "c3") == after


def test_set_takes_a_pair_together_and_a_presets_key(edited, theremin):
    edited(b"", "set", "pitch.low_edge=0.1", "pitch.high_edge=0.4", "presets.Up.tuning.octave=1")
    assert tomllib.loads(MINE.read_text()) == {
        "pitch": {"low_edge": 0.1, "high_edge": 0.4},
        "presets": {"Up": {"tuning": {"octave": 1}}},
    }
    assert theremin("config", "get", "presets.up.tuning.octave", *HERE).out == "1\n"
    edited(MINE.read_bytes(), "reset", "presets.up")
    assert "Up" not in Source(MINE).load()


def test_an_entry_of_a_table_is_set_read_and_reset(edited, theremin):
    text = edited(sample().encode(), "set", "gestures.actions.my wave", "next", "preset")
    assert tomllib.loads(text.decode())["gestures"]["actions"] == {"my wave": "next preset"}
    assert theremin("config", "get", "gestures.actions.My Wave", *HERE).out == "next preset\n"
    text = edited(text, "reset", "gestures.actions")
    assert tomllib.loads(text.decode())["gestures"]["actions"] == {}


@given(st.text(st.characters(exclude_categories=("Cc", "Cs"))))
def test_any_text_that_is_set_is_read_back(value):
    text = with_value(sample(), resolve(["midi.device"]), value)
    assert tomllib.loads(text)["midi"]["device"] == value
    assert Source().parse(text).presets["default"].midi.device == value


def test_set_keeps_a_file_of_this_folder_findable(theremin):
    Path("mine.tflite").touch()
    theremin("config", "set", "vision.model", "mine.tflite")
    assert Source().settings().vision.model == str(Path("mine.tflite").absolute())


@pytest.mark.parametrize(
    ("before", "words", "message"),
    [
        (b"", ("pitch.low_edge", "0.99"), "must be less than pitch.high_edge"),
        (b"", ("pitch.low_egde", "0.5"), "Did you mean pitch.low_edge?"),
        (b"", ("pitch.low_edge",), "needs a value"),
        (b"[sond]", ("pitch.low_edge", "0.5"), "line 1: there is no section"),
    ],
)
def test_set_refuses_an_invalid_result(refusal, before, words, message):
    MINE.write_bytes(before)
    assert message in refusal("config", "set", *words, *HERE)


def test_writers_at_the_same_time_lose_nothing():
    def add(number):
        name = resolve(["presets", f"p{number}", "tuning", "octave"])
        change(Source(), lambda text: with_value(text, name, 1))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add, range(8)))
    assert {f"p{number}" for number in range(8)} <= set(Source().load())


def test_reset_removes_a_misspelt_key_and_keeps_every_backup(edited, refusal):
    assert edited(b"[pitch]\nlow = 1\n", "reset", "pitch.low") == b"[pitch]\n#low = 1\n"
    assert "Did you mean" in refusal("config", "reset", "pitch.lowedge", *HERE)
    assert edited(b"\xff not even text", "reset") == sample().encode()
    backups = [path.read_bytes() for path in sorted(Path().glob("*.bak"))]
    assert backups == [b"[pitch]\nlow = 1\n", b"\xff not even text"]


def test_what_show_prints_gives_the_same_settings(theremin):
    MINE.write_text("tuning.scale = [0, 3.5]\nmidi.device = 'a \"b\"'\n[presets.'a b']\n")
    Path("shown.toml").write_text(theremin("config", "show", *HERE).out)
    assert Source(Path("shown.toml")).load() == Source(MINE).load()


@pytest.mark.parametrize("preset", [None, "cello"])
def test_what_show_prints_loads_again_at_the_limits(theremin, preset):
    pitches = "".join(f"{1.2 * step:.4f}\n" for step in range(1, 1001))
    Path("many.scl").write_text(f"many\n1000\n{pitches}")
    own = "".join(f"[presets.p{n}]\ngestures.actions.own = 'mute'\n" for n in range(64))
    actions = "".join(f"g{n} = 'preset p1'\n" for n in range(40))
    MINE.write_text(f"tuning.scale = 'many.scl'\n[gestures.actions]\n{actions}{own}")
    options = ("--preset", preset) if preset else ()
    Path("shown.toml").write_text(theremin("config", "show", *HERE, *options).out)
    assert Source(Path("shown.toml")).settings() == Source(MINE, preset=preset).settings()
    scale = theremin("config", "get", "tuning.scale", *HERE).out
    assert theremin("config", "set", "tuning.scale", scale).status == 0


def test_set_adds_to_nested_inline_tables(edited):
    after = edited(b"presets = {a = {voice = {name = 'saw'}}}", "set", "presets.a.midi.channel=2")
    assert tomllib.loads(after.decode())["presets"] == {
        "a": {"voice": {"name": "saw"}, "midi": {"channel": 2}}
    }


def test_a_preset_with_brackets_in_its_name_is_edited(edited):
    before = b'[presets."Solo [live]"]\ntuning.octave = 1\n'
    after = edited(before, "set", 'presets."Solo [live]".tuning.octave', "2")
    assert after == before.replace(b"1", b"2")
    assert edited(after, "reset", "presets.Solo [live]").count(b"#") == 2


@pytest.mark.parametrize(
    ("before", "key", "after"),
    [
        (b"[tuning]\nscale = [\n0,\n7] # a\n", "tuning", b'[tuning]\n#scale = "chromatic" # a\n'),
        (b"presets.a = {midi = {fine = 1}}\n", "presets.a", b"#presets.a = {midi = {fine = 1}}\n"),
        (b"[sond]\nx = 'y\n[midi]\nfine = no\n", "sond", b"#[sond]\n#x = 'y\n[midi]\nfine = no\n"),
    ],
)
def test_reset_turns_whole_values_into_comments(edited, before, key, after):
    assert edited(before, "reset", key) == after


def test_set_says_that_a_preset_is_new(theremin):
    told = theremin("config", "set", "presets.celo.effects.reverb", "0.5").err
    assert "no preset celo" in told
    assert "Did you mean cello? `theremin config reset presets.celo`" in told
    for known in ("Celo", "cello"):
        assert theremin("config", "set", f"presets.{known}.effects.reverb", "0.6").err == ""


@pytest.mark.parametrize(
    ("idle", "hint"),
    [
        ("tuning.scale=major", "tuning.correction=1"),
        ("presets.bass.tuning.scale=major", "presets.bass.tuning.correction=1"),
        ("effects.delay_ms=100", "effects.delay=0.5"),
        ("voice.brightness=1", "voice.name=saw"),
        ("gestures.actions.one=mute", "gestures.enabled=true"),
    ],
)
def test_set_says_when_another_setting_leaves_it_idle(theremin, idle, hint):
    told = theremin("config", "set", idle).err
    assert "changes nothing" in told
    assert hint.partition("=")[0].removeprefix("presets.bass.") in told
    assert theremin("config", "set", idle, hint).err == ""


@pytest.mark.parametrize("words", ["pitch.low_edge=.5", "volume.full_size=.1", "camera.mirror=no"])
def test_set_says_when_a_calibration_wins(theremin, words):
    assert theremin("config", "set", words).err == ""
    with scripted(status(calibration="made with a camera")):
        assert "a calibration is in use" in theremin("config", "set", words).err
    shutil.copy(STORED / "0.2.0/calibration.json", app_paths().calibration)
    assert "a calibration is in use" in theremin("config", "set", words).err
    assert theremin("config", "set", "volume.reversed=yes").err == ""


def test_every_copy_of_a_private_file_is_private(theremin, editor):
    MINE.write_text("midi.device = 'secret'\n")
    MINE.chmod(0o600)
    editor('echo typo >> "$1"')
    for words in (["edit"], ["reset"], ["edit"]):
        theremin("config", *words, *HERE)
    assert len(list(Path().glob("*.bak"))) == 2
    assert {stat.S_IMODE(path.stat().st_mode) for path in Path().iterdir()} == {0o600}


@pytest.mark.parametrize("typed", [False, True])
def test_a_draft_that_is_older_than_the_settings_is_not_saved_over_them(theremin, editor, typed):
    MINE.write_text("sound.ceiling_db = -12\n")
    editor('echo "tuning.octave = 1" >> "$1"; ' * typed + "kill -HUP $PPID")  # as when SSH drops
    subprocess.run([sys.executable, "-m", "appliance", "config", "edit", *HERE])
    theremin("config", "set", "sound.ceiling_db", "-40", *HERE)
    editor('touch "$1"')
    assert theremin("config", "edit", *HERE).status == 0
    assert MINE.read_text() == "sound.ceiling_db = -40.0\n"
    assert any("octave" in path.read_text() for path in Path().glob("*.bak")) == typed


def test_a_draft_is_not_adopted_by_quitting_the_editor(theremin, editor):
    MINE.write_text("sound.ceiling_db = -40\n")
    editor('sed -i s/-40/-6/ "$1"; exit 1')
    theremin("config", "edit", *HERE)
    editor("true")
    assert "Your typing is in" in theremin("config", "edit", *HERE).err
    assert Source(MINE).settings().sound.ceiling_db == -40
    editor('sed -i "" "$1"')
    theremin("config", "edit", *HERE)
    assert Source(MINE).settings().sound.ceiling_db == -6


def test_a_level_that_was_lowered_while_the_editor_was_open_stays_low(theremin, editor):
    MINE.write_text("sound.ceiling_db = -12\nmidi.channel = 2\n")
    editor('echo "tuning.octave = 1" >> "$1"; echo "sound.ceiling_db = -40" > mine.toml')
    assert theremin("config", "edit", *HERE).status == 0
    settings = Source(MINE).settings()
    assert (settings.sound.ceiling_db, settings.tuning.octave, settings.midi.channel) == (-40, 1, 1)


def test_edit_adopts_a_valid_draft(theremin, editor):
    editor('printf "[sound]\\nceiling_db = -30\\n" >> "$1"')
    assert theremin("config", "edit").status == 0
    assert Source().settings().sound.ceiling_db == -30
    assert list(app_paths().config_folder.iterdir()) == [app_paths().config]


@pytest.mark.parametrize("ending", ["", "; exit 1"])
def test_edit_keeps_the_typing_and_the_file_after_a_mistake(theremin, editor, ending):
    MINE.write_text("[sound]\n")
    editor(f'echo "celing_db = -30" >> "$1"{ending}')
    code, _, err = theremin("config", "edit", *HERE)
    assert (code, MINE.read_text()) == (1, "[sound]\n")
    assert "Your typing is in mine.draft.toml" in err
    editor('sed -i s/celing/ceiling/ "$1"')
    assert theremin("config", "edit", *HERE).status == 0
    assert MINE.read_text() == "[sound]\nceiling_db = -30\n"


def test_edit_keeps_what_someone_else_saved_meanwhile(theremin, editor):
    MINE.write_text("")
    editor('echo "# mine" > "$1"; echo "# theirs" > mine.toml')
    assert "mine.toml.1.bak" in theremin("config", "edit", *HERE).out
    assert (MINE.read_text(), Path("mine.toml.1.bak").read_text()) == ("# mine\n", "# theirs\n")


def test_a_missing_editor_is_explained(refusal, monkeypatch):
    monkeypatch.setenv("VISUAL", "./absent")
    assert "Set EDITOR" in refusal("config", "edit", *HERE)


@pytest.mark.parametrize("words", ["--help", "status", "config get tuning.lowest"])
def test_quick_commands_import_nothing_heavy(words):
    script = (
        f"import sys; from appliance.cli.main import run; run({words.split()}); "
        "print({'numpy', 'cv2', 'av', 'rich'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.endswith("set()\n"), done.stderr


def test_show_is_valid_toml_with_a_pasted_no_break_space(theremin):
    name = "USB\N{NO-BREAK SPACE}MIDI"
    assert theremin("config", "set", "midi.device", name).status == 0
    assert tomllib.loads(theremin("config", "show").out)["midi"]["device"] == name
