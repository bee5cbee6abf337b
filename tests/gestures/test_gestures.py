"""The `theremin gestures` commands on pictures and videos, and the store that they keep."""

import json
import math
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.errors import ThereminError
from appliance.gestures import store
from appliance.gestures.detector import GestureDetector
from appliance.gestures.features.examples import SIDE_PX, TRACK_POINTS, Example
from appliance.gestures.features.silhouette import normalised
from appliance.gestures.matching.built_in import built_in
from appliance.gestures.matching.recogniser import Gallery, Recogniser
from appliance.gestures.matching.shapes import shape_of
from appliance.gestures.matching.trajectories import track_of
from appliance.settings.schema.gesture_names import BUILT_IN
from appliance.storage.paths import app_paths
from appliance.storage.versioned_json import LARGEST_BYTES
from appliance.vision.detection.network import Network
from tests.support.drawn_gestures import ROOM, cutout, photo, scene, stand, tracked
from tools.bench.gestures import cast, movements
from tools.bench.gestures.acting import pictures, write_video
from tools.bench.gestures.movements import Take
from tools.train.render.film import FilmedHand, Placement
from tools.train.render.repertoire import POSES


@pytest.fixture
def teach(theremin, tmp_path):
    def command(name, pose, *options, **placing):
        picture = photo(tmp_path / "lesson.png", stand(pose, **placing))
        outcome = theremin("gestures", "teach", name, picture, *options)
        assert outcome.status == 0, outcome.err
        return outcome

    return command


@pytest.fixture
def names(theremin, tmp_path):
    """Of files, or of photos of stands."""

    def command(*shown, options=()):
        paths = [
            photo(tmp_path / f"{number}.png", each) if isinstance(each, tuple) else each
            for number, each in enumerate(shown)
        ]
        status, out, err = theremin("gestures", "recognise", *paths, *options)
        assert (status, err) == (0, "")
        rows = [line.split("\t") for line in out.splitlines()]
        assert [row[0] for row in rows] == [str(path) for path in paths]
        return [row[1] for row in rows]

    return command


def test_a_taught_pose_is_known_with_either_hand_anywhere_and_others_are_not(teach, names):
    teach("call me", "shaka")
    teach("V", "two")
    others = [stand("shaka", 140 + 330j, 45, 0.3, True), stand("two", 480 + 300j, 100, -0.3, True)]
    assert names(*others, stand("open"), stand("fist")) == ["call me", "V", "unknown", "unknown"]


def test_the_way_a_pose_points_tells_two_gestures_apart(teach, names):
    down = {"turn_rad": math.pi, "place_px": 320 + 200j}
    teach("up", "one")
    assert names(stand("one", **down)) == ["unknown"]
    assert teach("down", "one", **down).err == ""
    assert names(stand("one", turn_rad=0.2), stand("one", mirrored=True, **down)) == ["up", "down"]


def test_built_in_poses_work_any_way_round_until_something_is_taught(teach, names):
    poses = ["fist", "open", "one", "two", "horns"]
    turned = [stand(pose, 320 + 240j, turn_rad=1.3 * n) for n, pose in enumerate(poses)]
    assert names(*turned, stand("shaka")) == [*poses, "unknown"]
    teach("call me", "shaka")
    assert names(*turned) == ["unknown"] * 5
    in_use = names(*turned, options=("--set", "gestures.enabled=true"))
    assert in_use == ["fist", "unknown", "unknown", "two", "horns"]


def test_teaching_again_adds_and_a_conflict_is_warned_of(teach, theremin):
    assert teach("Peace", "two").err == ""
    assert "1 new example. It has 2 poses" in teach(" peace", "two", palm_px=50).out
    assert "0 new examples" in teach("PEACE", "two").out
    assert "victory is too like Peace" in teach("victory", "two", turn_rad=0.1).err
    assert "too like horns" in teach("rock", "horns", "--set", "gestures.enabled=true").err
    listed = theremin("gestures", "list", "--set", "gestures.enabled=true").out.splitlines()
    assert {"Peace\t2 poses", "victory\t1 pose", "fist\tbuilt-in pose\tmute"} < set(listed)


def test_the_commands_say_why_a_gesture_will_do_nothing(teach, theremin):
    on = "--set", "gestures.enabled=true"
    assert "Gestures are off" in teach("V", "two").out
    assert "Gestures are off" in theremin("gestures", "list").err
    assert "Gestures are off" in theremin("gestures", "import", app_paths().gestures).out
    assert teach("V", "two", *on).out.splitlines()[1].startswith("V has no action")
    assert len(teach("fist", "fist", *on).out.splitlines()) == 1
    assert theremin("gestures", "list", *on).err == ""


def test_gestures_travel_by_export_and_import_and_can_be_forgotten(teach, theremin, names):
    teach("çay", "shaka")
    teach("V", "two")
    assert theremin("gestures", "export", "mine.json").status == 0
    there = ("--store", "new/there.json")
    assert "2 new examples" in theremin("gestures", "import", "mine.json", *there).out
    assert "0 new examples" in theremin("gestures", "import", "mine.json", *there).out
    assert theremin("gestures", "forget", "v", *there).out == "Forgot V.\n"
    assert names(stand("shaka"), stand("two"), options=there) == ["çay", "unknown"]
    assert names(stand("two")) == ["V"]


def test_a_file_without_one_hand_is_refused_by_name(refusal, names, tmp_path):
    good, empty = photo(tmp_path / "good.png", stand("two")), photo(tmp_path / "empty.png")
    both = photo(tmp_path / "both.png", stand("open", 160 + 270j), stand("open", 480 + 270j))
    film = write_video(tmp_path / "empty.mp4", scene((0.2,)))
    assert names(empty, both, film) == ["unknown"] * 3
    (tmp_path / "notes.txt").write_text("no picture")
    (tmp_path / "cut.png").write_bytes(good.read_bytes()[:500])
    for bad in (empty, both, film, "notes.txt", "cut.png", "absent.jpg"):
        assert str(bad) in refusal("gestures", "teach", "V", good, bad, "--store", "new/store.json")


def test_mistakes_in_names_and_places_are_refused(teach, refusal, tmp_path):
    teach("V", "two", "--store", "store.json")
    for name in ("Unknown", " ", "a\tb", "x" * 41):
        assert "cannot name a gesture" in refusal("gestures", "teach", name, "lesson.png")
    assert "'W' has not" in refusal("gestures", "forget", "V", "W", "--store", "store.json")
    assert "overwritten" in refusal("gestures", "export", "store.json", "--store", "store.json")
    assert "folder" in refusal("gestures", "list", "--store", tmp_path)
    assert "Cannot write" in refusal("gestures", "import", "store.json", "--store", "lesson.png/a")
    assert "not running" in refusal("gestures", "teach", "V")


def test_a_damaged_or_newer_file_is_refused_and_kept(teach, refusal, tmp_path):
    teach("V", "two", "--store", "store.json")
    text = (tmp_path / "store.json").read_text()
    bits = json.loads(text)["content"]["V"][0]["silhouette"]
    for damaged in (
        text[:-200],
        text.replace(bits, bits[:400]),
        text.replace(bits, "A" * (len(bits) - 1) + "="),
        text.replace('"V"', '"\\u001b[2J"'),
        text.replace('"format": 1', '"format": 2'),
        "[" * 10_000,
    ):
        (tmp_path / "bad.json").write_text(damaged)
        assert "bad.json" in refusal("gestures", "import", "bad.json", "--store", "store.json")
        assert "bad.json" in refusal("gestures", "teach", "V", "lesson.png", "--store", "bad.json")


def test_a_tab_in_a_path_does_not_shift_the_columns(theremin, tmp_path):
    photo(tmp_path / "a\tb.png", stand("open"))
    assert theremin("gestures", "recognise", "a\tb.png").out.split("\t")[:2] == [
        "a\\tb.png",
        "open",
    ]


def _examples(count):
    rng = np.random.default_rng(0)
    return [Example(rng.bytes(SIDE_PX**2 // 8), rng.bytes(3 * TRACK_POINTS)) for _ in range(count)]


def test_commands_at_once_lose_nothing():
    def add(name):
        with store.changing(app_paths().gestures) as taught:
            store.add(taught, name, _examples(1))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add, "abcdefghijklmnop"))
    assert len(store.read_store(app_paths().gestures)) == 16


def test_the_fullest_store_can_be_read_and_takes_no_more():
    path, (extra, *examples) = app_paths().gestures, _examples(store.MAX_EXAMPLES + 1)
    with store.changing(path) as taught:
        for number in range(store.MAX_GESTURES):
            store.add(taught, f"{number:♥>40}", examples[number :: store.MAX_GESTURES])
    assert path.stat().st_size < LARGEST_BYTES
    with pytest.raises(ThereminError, match="at most"), store.changing(path) as taught:
        store.add(taught, f"{0:♥>40}", [extra])
    assert sum(map(len, store.read_store(path).values())) == store.MAX_EXAMPLES


@given(st.binary(min_size=1, max_size=16).filter(any), st.binary(min_size=3, max_size=3))
def test_whatever_a_store_may_hold_is_judged(tile, step):
    bits = (tile * SIDE_PX**2)[: SIDE_PX**2 // 8 - 25] + b"\xff" * 25
    track = (step * TRACK_POINTS)[:-1] + bytes([step[-1] ^ 1])
    examples = [Example(bits), Example(bits, track)]
    recogniser = Recogniser({"odd": examples})
    with np.errstate(invalid="raise", divide="raise"):
        assert [recogniser.classify(example).name for example in examples] == ["odd", "odd"]


def test_rendered_horns_with_the_thumb_out_are_the_built_in_ones(shared):
    names = []
    for person in range(8):
        hand = FilmedHand(shared / "data" / "train", cast.PORTRAIT, person)
        for roll_deg in (-20, 0, 20):
            mask = hand.render(Placement(0, 0, 50, POSES["horns"], roll_deg)).hand // 128
            names.append(Recogniser({}).classify(Example(normalised(mask))).name)
    assert names.count("horns") >= 23


def test_observations_of_an_unknown_pose_are_not_hoarded():
    detector = GestureDetector(Network(), Gallery({}).classify)
    shape_of.cache_clear()
    detected = [each for seen in tracked(scene((0.6, "shaka"))) for each in detector.update(*seen)]
    assert len(detected) == 1  # so the looks were compared, and found alike
    assert shape_of.cache_info().currsize == 0


def test_the_listed_built_in_gestures_are_the_ones_that_exist():
    kinds = {name: examples[0].kind for name, examples in built_in().items() if name != "unknown"}
    assert kinds == BUILT_IN


def test_movements_are_known_at_other_speeds_and_sizes(theremin, names, tmp_path):
    def clip(name, **take):
        filmed = movements.flat(name, Take(**take), cutout("open"), ROOM)
        return write_video(tmp_path / f"{name}{len(take)}.mp4", filmed)

    assert names(clip("circle")) == ["circle"]
    for name in ("left", "push"):
        assert "1 movement" in theremin("gestures", "teach", name, clip(name, length_s=0.6)).out
    other = {"palm_px": 55, "reach": 3.2, "mirrored": True, "lean_rad": 0.2}
    tried = clip("left", length_s=1.5, **other), clip("push", length_s=0.4, **other)
    assert names(*tried, clip("right", length_s=0.5)) == ["left", "push", "unknown"]


def test_two_words_on_one_path_differ_by_the_hand_and_the_other_hand_mirrors_them(teach):
    for pose in ("open", "fist"):
        teach(pose, pose)
    shapes = {
        name: kept[0].silhouette for name, kept in store.read_store(app_paths().gestures).items()
    }
    hook = np.array([(0, 0, 0), (0, 2, 0), (-0.5, 2.5, 0), (-1.5, 2, 0)])
    words = Recogniser({name: [Example(shape, track_of(hook))] for name, shape in shapes.items()})
    for name, shape in shapes.items():
        assert words.classify(Example(shape, track_of(hook * (-1.1, 1, 1)))).name == name


def test_a_video_teaches_a_pose_and_another_is_spelt(teach, theremin, tmp_path):
    held = write_video(tmp_path / "held.mp4", scene((0.6, "shaka")))
    assert "pose" in theremin("gestures", "teach", "Y", held).out
    teach("O", "fist")
    # The same letter again after a blink; a glimpse of one; a long letter; and two kinds of pause.
    steps = [(0.5, "shaka"), (0.5, "fist"), (0.3,), (0.6, "fist"), (0.1, "shaka"), (0.8,)]
    steps += [(1.1, "fist"), (0.5, "shaka"), (0.8, "open"), (0.5, "shaka")]
    video = write_video(tmp_path / "text.mp4", scene(*steps))
    outcome = theremin("gestures", "spell", video, "--save", "text.txt", "--pause", 0.8)
    assert outcome.out == (tmp_path / "text.txt").read_text() == "YOO OY Y\n"


def test_real_digits_from_a_few_people_are_known_in_others(shared, theremin, names):
    people = list(cast.digits(shared / "data" / "train").values())
    teachers, tried = [*chain(*people[20:100:16])], [*chain(*people[130:160:8])]
    for digit in "0123456789":
        theremin("gestures", "teach", digit, *(path for path in teachers if path.name[6] == digit))
    right = [name == path.name[6] for name, path in zip(names(*tried), tried, strict=True)]
    assert np.mean(right) > 0.8


def test_the_way_into_and_out_of_the_picture_is_no_swipe(theremin, names, tmp_path):
    def clip(name, times_s, across_px):
        def act(time_s):
            return [stand("two", np.interp(time_s, times_s, across_px) + 270j)]

        return write_video(tmp_path / name, pictures(ROOM, act, times_s[-1]))

    theremin("gestures", "teach", "swipe", clip("through.mp4", (0, 1.1), (-80, 720)))
    visit = clip("visit.mp4", (0, 0.6, 1.2, 1.8), (-80, 320, 320, 720))
    assert theremin("gestures", "teach", "V", photo(tmp_path / "V.png", stand("two"))).status == 0
    assert theremin("gestures", "spell", visit).out == "V\n"
    assert names(clip("short.mp4", (0, 0.2, 0.7), (200, 200, 420))) == ["swipe"]
