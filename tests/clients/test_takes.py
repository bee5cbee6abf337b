"""`theremin takes`, on takes that the recorder's own writers have made."""

import av
import numpy as np
import pytest

from appliance.clients.record.video import VideoTrack
from appliance.media.wav import wav_writer
from appliance.storage.paths import app_paths
from tests.fakes.control_socket import view

RATE_HZ = 44_100


def take(name, filmed=False, folder=None):
    """Two seconds. After the first, a tone starts and the picture turns from black to white."""
    folder = folder or app_paths().takes
    folder.mkdir(parents=True, exist_ok=True)
    times_s = np.arange(2 * RATE_HZ) / RATE_HZ
    with wav_writer(folder / f"{name}.wav", RATE_HZ) as write:
        write(np.float32(0.25 * np.sin(2 * np.pi * 440 * times_s) * (times_s >= 1)))
    if filmed:
        track = VideoTrack(folder / f"{name}.mkv")
        for time_s in np.arange(18, 120) / 60:  # the camera's first picture came late
            track.add(view(time_s, np.full((49, 65, 3), 255 * (time_s >= 1), np.uint8)), time_s)
        track.close()
    return folder / f"{name}.wav"


def pictures_of(path):
    with av.open(str(path)) as film:
        return [(frame.time, frame.to_ndarray(format="rgb24")) for frame in film.decode(video=0)]


def test_an_export_keeps_picture_and_sound_in_step(theremin, tmp_path):
    take("mine", filmed=True, folder=tmp_path)
    for _ in range(2):  # it replaces an earlier export
        assert theremin("takes", "export", "mine.wav").out == "Wrote mine.mp4: 2.0 s.\n"
    pictures = pictures_of("mine.mp4")
    assert next(at_s for at_s, rgb in pictures if rgb.min() > 250) == pytest.approx(1, abs=0.04)
    assert pictures[0][0] == 0 and pictures[0][1].max() < 5
    with av.open("mine.mp4") as film:
        sound = np.concatenate([frame.to_ndarray()[0] for frame in film.decode(audio=0)])
    assert np.argmax(sound > 0.1) / 48_000 == pytest.approx(1, abs=0.01)
    assert sound[60_000:90_000].std() == pytest.approx(0.25 / np.sqrt(2), rel=0.02)


def test_a_take_without_a_video_shows_its_waveform_and_a_torn_one_what_is_left(theremin):
    take("a")
    video = take("b", filmed=True).with_suffix(".mkv")
    video.write_bytes(video.read_bytes()[:-9000])
    assert [theremin("takes", "export", name).status for name in "ab"] == [0, 0]
    last = pictures_of("a.mp4")[-1][1]
    assert last[100, :300].max() < 40 and last[100, 340:-4].min() > 200
    assert 10 < len(pictures_of("b.mp4")) < 51


def test_takes_are_listed_copied_and_deleted(theremin, tmp_path):
    assert "no take" in theremin("takes").err
    take("2027-01-01-200000", filmed=True)
    newest = take("2027-01-01-210000")
    rows = [line.split("\t") for line in theremin("takes").out.splitlines()]
    assert [(name[-6:], length, kind) for name, length, _, kind in rows] == [
        ("200000", "0:02", "sound and picture"),
        ("210000", "0:02", "sound"),
    ]
    assert theremin("takes", "export", "last", "copy.wav").status == 0
    assert (tmp_path / "copy.wav").read_bytes() == newest.read_bytes()
    assert theremin("takes", "delete", "2027-01-01-200000").status == 0
    assert list(app_paths().takes.iterdir()) == [newest]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("takes delete a b", "There is no take 'b'"),
        ("takes delete ../takes/a", "There is no take"),
        ("takes export a mine.mp4", "--force"),
        ("takes export a out.mp3", ".mp4 or .wav"),
        ("takes export damaged", "holds no sound"),
        ("record --stop a.wav", "takes no file"),
        ("record", "or give --stop"),
        ("midi learn jump", "not an action"),
    ],
)
def test_a_mistake_is_explained_and_loses_nothing(refusal, tmp_path, arguments, message):
    kept = take("a")
    kept.with_stem("damaged").write_bytes(b"RIFF and then nothing")
    (tmp_path / "mine.mp4").write_text("a film of my own")
    assert message in refusal(*arguments.split())
    assert kept.exists()
