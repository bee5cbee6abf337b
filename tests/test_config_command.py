"""`theremin config`: what it prints, and what it does to the owner's file."""

import shlex
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.config.editing import with_value
from appliance.config.names import resolve
from appliance.config.sample import sample
from appliance.config.saving import change
from appliance.config.source import Source
from appliance.places import places

MINE = Path("mine.toml")
HERE = "--config", "mine.toml"


@pytest.fixture
def edited(theremin):
    """The bytes of a file after a command that must succeed."""

    def command(before, *arguments):
        MINE.write_bytes(before)
        status, _, err = theremin("config", *arguments, *HERE)
        assert status == 0, err
        return MINE.read_bytes()

    return command


@pytest.fixture
def editor(monkeypatch):
    def use(script):
        monkeypatch.setenv("VISUAL", f"sh -c {shlex.quote(script)} editor")

    return use


def test_set_starts_from_the_sample_and_uses_the_commented_place(theremin):
    assert theremin("config", "set", "sound.ceiling_db", "-18").status == 0
    assert places().config.read_text() == sample().replace(
        "#ceiling_db = -12.0", "ceiling_db = -18.0"
    )
    assert theremin("config", "get", "Sound.Ceiling_dB").out == "-18.0\n"
    assert theremin("config", "reset", "sound.ceiling_db").status == 0
    assert places().config.read_text() == sample()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b'[Tuning]\n  Lowest="F#3"  # mine\n', b'[Tuning]\n  Lowest = "C3"  # mine\n'),
        (b"[tuning]\nlowest = F#3 # mine", b'[tuning]\nlowest = "C3" # mine\n'),
        (
            b"\xef\xbb\xbf[tuning]\r\noctave = 1\r\n\r\n[sound]",
            b'\xef\xbb\xbf[tuning]\r\noctave = 1\r\nlowest = "C3"\r\n\r\n[sound]',
        ),
        (b"# nothing yet", b'# nothing yet\n\n[tuning]\nlowest = "C3"\n'),
        (b"tuning.octave = 1\n[sound]\n", b'tuning.octave = 1\ntuning.lowest = "C3"\n[sound]\n'),
        (b"tuning = {octave=1, lowest=99}\n", b'tuning.octave = 1\ntuning.lowest = "C3"\n'),
        (b'[tuning]\n# lowest = "E2"\n', b'[tuning]\n# lowest = "E2"\nlowest = "C3"\n'),
        (b'[tuning]\nlowest = "H3"\n', b'[tuning]\nlowest = "C3"\n'),
        (b'[tuning]\nlowest = "A3 # open\n', b'[tuning]\nlowest = "C3" # open\n'),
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


def test_edit_adopts_a_valid_draft(theremin, editor):
    editor('printf "[sound]\\nceiling_db = -30\\n" >> "$1"')
    assert theremin("config", "edit").status == 0
    assert Source().settings().sound.ceiling_db == -30
    assert list(places().config_folder.iterdir()) == [places().config]


@pytest.mark.parametrize("ending", ["", "; exit 1"])
def test_edit_keeps_the_typing_and_the_file_after_a_mistake(theremin, editor, ending):
    MINE.write_text("[sound]\n")
    editor(f'echo "celing_db = -30" >> "$1"{ending}')
    status, _, err = theremin("config", "edit", *HERE)
    assert (status, MINE.read_text()) == (1, "[sound]\n")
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


def test_check_says_that_the_service_refuses_an_empty_file(theremin):
    places().config.parent.mkdir()
    places().config.touch()
    assert "last good settings" in theremin("config", "check").out
