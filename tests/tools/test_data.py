"""The data folder, built by the real manifest from small local repositories in the real layouts."""

import json
import subprocess

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from tools.bench.referee.photos import read_photo
from tools.data import __main__ as command
from tools.data.backgrounds import FACE_TILES
from tools.data.build import RECIPES
from tools.data.manifest import read_manifest
from tools.data.videos import write_mp4
from tools.train.data import sources

SKIN, BLUE = (110, 140, 200), (210, 170, 130)
BOX = "<bndbox><xmin>40</xmin><ymin>25</ymin><xmax>120</xmax><ymax>75</ymax></bndbox>"
VOC = f"<a><size><width>160</width><height>100</height></size><object>{BOX}</object></a>"
YOLO, OBB = "0 .5 .5 .5 .5", "0 .25 .25 .75 .25 .75 .75 .25 .75"
CSV = "filename,width,height,xmin,ymin,xmax,ymax\nA0_jpg.rf.1.jpg,160,100,40,25,120,75"
PHOTO = np.full((100, 160, 3), 220, np.uint8)
PHOTO[25:75, 40:120] = SKIN


@pytest.fixture
def build(tmp_path, monkeypatch):
    """Builds a folder from its first source, whose repository holds these files at its commit."""

    def git(*arguments):
        identity = "-c", "user.name=Test", "-c", "user.email=test@example.org"
        return subprocess.check_output(["git", *identity, *arguments], text=True).strip()

    def run(folder, files, part=0):
        source = read_manifest()[folder][part]
        name = source.repository.split("@")[0]
        for path, content in {**files, "private.txt": "never downloaded"}.items():
            (target := tmp_path / name / path).parent.mkdir(parents=True, exist_ok=True)
            if target.suffix == ".gif":
                first, *others = map(Image.fromarray, content)
                first.save(target, save_all=True, append_images=others, duration=100)
            elif isinstance(content, list):
                write_mp4(target, content, 25)
            elif isinstance(content, str):
                target.write_text(content)
            else:
                cv2.imwrite(str(target), content)
        monkeypatch.chdir(tmp_path / name)
        git("init", "--quiet")
        git("config", "uploadpack.allowFilter", "true")
        git("add", ".")
        git("commit", "--quiet", "--message=The pinned commit")
        source.repository = f"{name}@{git('rev-parse', '--short', 'HEAD')}"
        git("rm", "--quiet", "-r", ".")
        git("commit", "--quiet", "--message=A later commit, which must not be used")
        monkeypatch.setitem(command.MANIFEST, folder, [source])
        arguments = [str(tmp_path / "data"), folder, "--base-url", tmp_path.as_uri()]
        run.result = CliRunner().invoke(command.main, arguments, catch_exceptions=False)
        assert not list((tmp_path / "data").rglob("private.txt"))
        return tmp_path / "data" / folder

    return run


def names(folder):
    return sorted(path.stem for path in folder.iterdir())


def test_the_manifest_has_every_folder_that_training_reads():
    manifest = read_manifest()
    read = (*sources.HANDS, *sources.ROOMS, *sources.FACES, sources.TEXTURES)
    assert {f"train/{name}" for name in read} <= manifest.keys()
    assert {source.recipe for parts in manifest.values() for source in parts} == RECIPES.keys()


@pytest.mark.parametrize(
    ("folder", "picture", "label", "text", "name"),
    [
        ("subhi_webcam", "images/2_pic1.jpg", "images/2_pic1.xml", VOC, "p01_2_pic1"),
        ("hands_tiwari", "test/images/a.rf.1.jpg", "test/labels/a.rf.1.txt", YOLO, "a"),
        ("hands_backs", "a-obb/t/images/IMG.rf.1.jpg", "a-obb/t/labels/IMG.rf.1.txt", OBB, "IMG"),
        ("asl_lee", "data/t/A0_jpg.rf.1.jpg", "data/t/_annotations.csv", CSV, "p01_A0"),
        (
            "pinches_ti1k",
            "test/TI1K_IMAGE_1.jpg",
            "annotation/label.txt",
            "TI1K_IMAGE_1.jpg .25 .25 .75 .75 0 0 0 0",
            "TI1K_IMAGE_1",
        ),
    ],
)
def test_boxes_are_in_the_stored_pictures_pixels(build, folder, picture, label, text, name):
    out = build(f"train/{folder}", {picture: PHOTO, label: text})
    height, width = cv2.imread(str(out / "images" / f"{name}.jpg")).shape[:2]
    box = [width / 4, height / 4, 3 * width / 4, 3 * height / 4]
    assert sources.boxes(out.parent, folder) == {name: [box]}


def test_one_hand_frames_are_thinned_and_unlabelled_ones_left_out(build):
    labels = {f"images/pic{n}.xml": VOC.replace(BOX, BOX * (1 + (n == 3))) for n in range(5)}
    out = build("train/subhi_webcam", {f"images/pic{n}.jpg": PHOTO for n in range(6)} | labels)
    assert names(out / "images") == ["p01_pic0", "p01_pic2", "p01_pic3"]


def test_only_polygons_of_hands_are_filled(build):
    shapes = [[40, 25, 120, 25, 120, 75, 40, 75], [0, 0, 30, 0, 30, 99]]
    coco = {
        "images": [{"id": 0, "file_name": "a_jpg.rf.12345.jpg", "width": 160, "height": 100}],
        "categories": [{"id": 0, "name": "hand"}, {"id": 1, "name": "doll"}],
        "annotations": [
            {"image_id": 0, "category_id": n, "bbox": [0] * 4, "segmentation": [shapes[n]]}
            for n in (0, 1)
        ],
    }
    place = "mrcnn_custom/datasets/hand_doll/val"
    files = {f"{place}/a_jpg.rf.12345.jpg": PHOTO, f"{place}/annotations.json": json.dumps(coco)}
    mask = cv2.imread(str(build("train/ceiling_hand_doll", files) / "masks/a__1234.png"), 0)
    assert cv2.boundingRect(mask) == (104, 104, 209, 209)


def test_digits_get_people_and_masks(build):
    out = build("train/sign_digits", {f"Dataset/{n % 10}/IMG_{n}.JPG": PHOTO for n in (8, 9, 10)})
    assert names(out / "images") == ["p001_d8_8", "p001_d9_9", "p002_d0_10"]
    mask = cv2.imread(str(out / "masks_auto/p002_d0_10.png"), 0)
    assert cv2.boundingRect(mask) == pytest.approx((25, 25, 50, 50), abs=2)


@pytest.mark.parametrize(
    ("folder", "use", "gap_px"), [("train/faces_sfhq_t2i", "t", 8), ("validation_empty", "s", 0)]
)
def test_each_face_is_cut_from_its_place_on_the_sheet(build, folder, use, gap_px):
    uses = FACE_TILES["eye_color"].split()
    tiles = [
        [np.pad(np.full((40, 40), 30 * r + 3 * c), gap_px, constant_values=255) for c in range(10)]
        for r in range(6)
    ]
    out = build(
        folder, {"figures/textual_search_2_Eye Color_top_10_matches.jpg": np.uint8(np.block(tiles))}
    )
    faces = list(out.rglob("*eye_color_r?c?.jpg"))
    assert len(faces) == "".join(uses).count(use)
    for path in faces:
        row, column = int(path.stem[-3]), int(path.stem[-1])
        assert uses[row][column] == use
        assert cv2.imread(str(path)).mean() == pytest.approx(30 * row + 3 * column, abs=1.5)


def test_only_square_textures_are_kept(build):
    sheet = np.full((208, 1024, 3), 255, np.uint8)
    sheet[16:80, 16:144] = sheet[16:144, 160:288] = SKIN
    assert names(build("train/textures_ambientcg", {"previews/Wood.webp": sheet}) / "images") == [
        "wood_002"
    ]


def test_views_of_a_room_look_up_and_down(build):
    lit_from_above = np.linspace(9, 0.1, 64, dtype=np.float32)[:, None, None] * np.ones(
        (128, 3), "f4"
    )
    out = build("train/rooms_homes", {"hdri/ballroom_0.5k.hdr": lit_from_above})
    assert (names(out / "panoramas"), len(names(out / "images"))) == (["ballroom"], 26)
    up, level, down = (
        cv2.imread(str(out / f"images/ballroom_{view}.jpg")).mean()
        for view in ("up00", "level12", "down22")
    )
    assert up > level > down


def test_validation_photos_can_be_read_by_the_referee(build):
    label = json.dumps({"imagePath": "..\\a.png", "shapes": [{"points": [[0, 0], [9, 0], [9, 9]]}]})
    files = {"Dataset/ml02/a.png": PHOTO, "Dataset/ml02/ml02001.json": label}
    out = build("validation", files | {"Dataset/exampleLabel/ml01056.json": label})
    assert names(out) == ["ml02001", "ml02001"]
    assert np.abs(read_photo(out / "ml02001.json").picture.astype(int) - PHOTO).mean() < 2


@pytest.mark.parametrize(
    ("part", "path", "made"),
    [
        (0, "asl_gestures/no.mkv", ["asl_no"]),
        (1, "preview/head-pose-face-detection-a.gif", ["nohands_a_00", "nohands_a_05"]),
    ],
)
def test_videos_and_stills(build, part, path, made):
    out = build("train/intel_videos", {path: [PHOTO + n for n in range(6)]}, part)
    assert sorted(path.stem for path in out.glob("*/*")) == made


def test_a_real_clip_is_doubled_and_its_edge_is_keyed(build):
    frames = [np.full((822, 620, 3), BLUE, np.uint8) for _ in range(150)]
    for number, frame in enumerate(frames):
        frame[500:, 300:400] = frame[300:500, 100 + 2 * number : 400] = SKIN
    out = build("real_clips", {"hand-pose-detection/test_data/asl_hand.25fps.mp4": frames}, -1)
    first = cv2.VideoCapture(str(out / "spelling.mp4")).read()[1]
    assert list(first[140, [100, 540], 2] > 170) == [True, False]
    edges_px = json.loads((out / "edges.json").read_text())["spelling"]
    assert edges_px["50"] == pytest.approx(200 * 320 / 620 - 0.5, abs=0.7)
    assert "120" not in edges_px


def test_numbered_pictures_become_a_clip_in_the_order_of_their_numbers(build):
    files = {
        f"data/{folder}/{n}.jpg": np.full((48, 480), 2 * n, np.uint8)
        for folder in "012"
        for n in range(100)
    }
    video = cv2.VideoCapture(str(build("real_clips", files, 1) / "lamps_2.mp4"))
    levels = [video.read()[1][:, :320].mean() for _ in range(70)]
    assert levels == pytest.approx(range(0, 140, 2), abs=5)  # H.264 rounds the levels
    assert not video.read()[0]


def test_a_source_that_fails_is_named_and_leaves_no_folder(build):
    assert not build("train/mesh_makehuman", {"moved/base.obj": "v"}).exists()
    assert build.result.exit_code == 1
    assert "makehumancommunity/makehuman@" in build.result.stderr


def test_a_built_folder_is_kept_and_a_missing_repository_is_named(build, tmp_path):
    out = build("train/mesh_makehuman", {"makehuman/data/3dobjs/base.obj": "v"})
    arguments = [str(out.parents[1]), "validation", "train/mesh_makehuman"]
    result = CliRunner().invoke(command.main, [*arguments, f"--base-url={tmp_path}/absent"])
    assert (result.exit_code, result.stdout) == (1, "train/mesh_makehuman: 1 files\n")
    assert result.stderr.startswith("validation was not built. git clone failed")
