"""The choice of a sound output, on copies of the kernel's lists."""

import pytest

from appliance.devices.audio import sound_cards
from appliance.devices.audio.sound_cards import Card, choose, playback_cards
from appliance.devices.audio.speaker import open_speaker
from appliance.errors import ThereminError
from appliance.storage.paths import BOX

PLAYS, HEARS = "00: x : x : playback 1", "00: USB Audio : USB Audio : capture 1"
CARDS = {
    "Headphones": ("bcm2835_headpho - bcm2835 Headphones", ["00: x : x : playback 8"]),
    "vc4hdmi": ("vc4-hdmi - vc4-hdmi", [PLAYS]),
    "vc4hdmi0": ("vc4-hdmi - vc4-hdmi-0", [PLAYS]),
    "vc4hdmi1": ("vc4-hdmi - vc4-hdmi-1", [PLAYS]),
    "C920": ("USB-Audio - HD Pro Webcam C920", [HEARS]),
    "nanoKONTROL2": ("USB-Audio - nanoKONTROL2", []),
    "Device": ("USB-Audio - USB Audio - Caf\udce9", [PLAYS + " : capture 1"]),
    "Headset": ("USB-Audio - HDMI Headphones", [HEARS, "01: x : x : playback 1"]),
    "sndrpihifiberry": ("RPi-simple - snd_rpi_hifiberry_dac", [PLAYS]),
    "Loopback": ("Loopback - Loopback", [PLAYS + " : capture 8", "01: x : x : playback 8"]),
}
PI_4 = "Headphones", "vc4hdmi0", "vc4hdmi1"


@pytest.fixture
def box(tmp_path, monkeypatch):
    monkeypatch.setattr(sound_cards, "app_paths", lambda: BOX)
    monkeypatch.setattr(sound_cards, "ASOUND", tmp_path)
    monkeypatch.setattr(sound_cards, "SYS_CLASS", tmp_path)

    def fit(*names, displays=(), first=0):
        cards = pcm = ""
        for number, name in enumerate(names, first):
            title, streams = CARDS[name]
            cards += f"{number:2} [{name:15}]: {title}\n{'':22}{title} at usb-1, full speed\n"
            pcm += "".join(f"{number:02}-{stream}\n" for stream in streams)
            if "hifiberry" in name:
                (tmp_path / f"sound/card{number}/device/of_node").mkdir(parents=True)
        (tmp_path / "cards").write_text(cards, errors="surrogateescape")
        (tmp_path / "pcm").write_text(pcm)
        for port in (1, 2):
            (connector := tmp_path / f"drm/card1-HDMI-A-{port}").mkdir(parents=True, exist_ok=True)
            (connector / "status").write_text(f"{'' if port in displays else 'dis'}connected\n")

    return fit


@pytest.mark.parametrize(
    ("names", "displays", "device", "kind"),
    [
        ((*PI_4, "C920", "Device"), [1], "plughw:CARD=Device", "USB"),
        ((*PI_4, "sndrpihifiberry"), [1], "plughw:CARD=sndrpihifiberry", "I2S"),
        ((*PI_4, "Loopback"), [], "plughw:CARD=Loopback", "sound card"),
        ((*PI_4, "Headset"), [], "plughw:CARD=Headset,DEV=1", "USB"),
        (("C920", "nanoKONTROL2", *PI_4[::-1]), [1], "plughw:CARD=Headphones", "headphone jack"),
        (("vc4hdmi0", "vc4hdmi1"), [2], "hdmi:CARD=vc4hdmi1", "HDMI"),
        (("vc4hdmi",), [1], "hdmi:CARD=vc4hdmi", "HDMI"),
    ],
)
@pytest.mark.parametrize("first", [0, 9])
def test_usb_or_i2s_then_the_jack_then_hdmi(box, names, displays, device, kind, first):
    box(*names, displays=displays, first=first)
    assert choose("auto", None)[1:] == (device, kind)
    assert playback_cards()[0] == choose("auto", None)


def test_the_remembered_card_wins_only_among_the_best(box):
    box(*PI_4, "Device", "Headset")
    assert choose("auto", "Headset").name == "Headset"
    assert choose("auto", "Headphones").name == choose("auto", "Gone").name == "Device"
    box("Headset", "Device")  # the numbers change from boot to boot
    assert choose("auto", "Device").name == "Device"


def test_nothing_to_play_on(box):
    with pytest.raises(ThereminError, match="Plug in a USB sound card"):
        choose("auto", None)  # not even the lists are there
    box("vc4hdmi0", "vc4hdmi1", "C920")
    with pytest.raises(ThereminError, match=r"No sound output.*install.sh --dac"):
        choose("auto", "vc4hdmi0")


def test_a_named_device_and_a_desktop_are_left_alone(box, monkeypatch):
    box("Device")
    assert choose("hw:3", "Device")[:2] == ("", "hw:3")
    monkeypatch.setattr(sound_cards, "app_paths", lambda: BOX._replace(config_folder=None))
    assert choose("auto", "Device") == Card("", "default", "system default")


def test_a_wrong_device_is_answered_with_those_that_can_play(box, alsa):
    alsa.refusal = "No such device"
    box(*PI_4, "C920", "Headset", displays=[2])
    with pytest.raises(ThereminError) as caught, open_speaker("plughw:CARD=Gone", 48000, 64):
        pass
    assert caught.match("plughw:CARD=Headset,DEV=1, plughw:CARD=Headphones, hdmi:CARD=vc4hdmi1, ")
    assert caught.match("audio group")
