"""What the installed service must do: play, calibrate, send MIDI and outlive its faults."""

import json
import re

from appliance.calibration.geometry import CalibrationStep
from appliance.demo.scene import Placing
from appliance.settings.schema import Settings
from tools.bench.rendered.hearing import SILENT_DB, STEP_S
from tools.vm.box import NO_HANDS, OUT, PINS, RECORD, Box, Status, expect, heard_in
from tools.vm.machine import wait_for

PANEL = Settings().panel
LOW, HIGH = Placing(0.63, 0.28), Placing(0.87, 0.19)
# A quarter of the way from LOW to HIGH, and 35% of the way across the default field.
NOTE, CALIBRATED_CENTS, DEFAULT_CENTS = Placing(0.69, 0.19), -600, -360
CHIME_DB = -30  # from full volume
ALOOP = "/sys/bus/platform/drivers/snd_aloop"


def is_ready(status: Status) -> bool:
    return bool(status["sound"] and status["camera"] and status["figures"]["fps"])


def chimes_at_its_first_start(box: Box) -> None:
    # A boot leaves the runtime folder empty too, but starts the service before anyone can listen.
    box.run(
        "systemctl stop theremin; systemctl clean --what runtime theremin;"
        f" systemd-run --collect --unit recorder {RECORD} {OUT}/first.raw; systemctl start theremin"
    )
    box.until("the camera and the card", is_ready)
    box.run("sleep 4; systemctl stop recorder")
    chime_s = (heard_in(box.out / "first.raw").level_db > CHIME_DB).sum() * STEP_S
    expect(0.2 < chime_s < 1, f"it chimes, for {chime_s:.1f} s")


def plays_from_the_camera(box: Box) -> None:
    box.until("the camera and the card", is_ready)
    status = json.loads(box.theremin("status --json"))
    expect("Pi camera" in status["camera"], f"frames come through picamera2: {status['camera']}")
    expect("Loopback" in status["sound"], f"it chose the card by itself: {status['sound']}")
    expect(status["real_time"], "the sound has real-time priority")
    box.plays(NOTE, DEFAULT_CENTS, "two hands sound their note on the default field")


def is_confined(box: Box) -> None:
    users = box.run("ps --no-headers -o user:20 $(cat /sys/fs/cgroup/*/theremin.*/cgroup.procs)")
    expect(set(users.split()) == {"theremin"}, "all its processes run as theremin")
    expect(not box.run("ss --no-header --listening --tcp --udp"), "nothing listens on a port")
    refusal = box.machine.attempt("runuser --user nobody -- /usr/local/bin/theremin mute")
    expect(refusal.status and "group" in refusal.output, "a user outside the group is refused")
    box.run("systemd-analyze verify --recursive-errors=yes theremin.service")
    rating = box.run("systemd-analyze security --threshold=40 theremin.service | tail -n 1")
    expect(rating, f"systemd-analyze verifies the unit. {rating}")


def calibrates_on_a_press(box: Box) -> None:
    def reach(*steps: CalibrationStep) -> Status:
        names = [step.value for step in (*steps, CalibrationStep.REFUSED)]
        return box.until(names[0], lambda s: s["progress"] and s["progress"]["step"] in names)

    box.show(NO_HANDS)
    box.until("the camera and the card", is_ready)
    box.press(PANEL.calibrate_pin)
    box.until("the calibration to begin", lambda status: status["state"] == "calibrating")
    lit = f"for _ in $(seq 30); do cat {PINS}/sim_gpio{PANEL.led_pin}/value; sleep 0.07; done"
    levels = box.machine.start(lit)
    for step, pose in (CalibrationStep.LOW_POSE, LOW), (CalibrationStep.HIGH_POSE, HIGH):
        reach(step)
        box.show(pose)
    progress = reach(CalibrationStep.DONE)["progress"]
    expect(
        progress["step"] == CalibrationStep.DONE.value,
        f"the button calibrates it: {progress['words']}",
    )
    expect(set(wait_for("the LED", levels).output.split()) == {"0", "1"}, "the LED blinks")
    box.plays(NOTE, CALIBRATED_CENTS, "the same hands now sound the calibrated note")


def survives_kill_9(box: Box) -> None:
    box.press(PANEL.mute_pin)
    killed = box.until("the mute", lambda status: status["muted"])["pid"]
    box.run(f"kill -9 {killed}")
    status = box.until("a restart", lambda status: status["pid"] != killed and is_ready(status))
    expect(status["muted"], "it is back after kill -9, and still muted")
    expect(box.listen().level_db.max() < SILENT_DB, "muted, it is silent")
    box.press(PANEL.mute_pin)
    box.plays(NOTE, CALIBRATED_CENTS, "unmuted, it plays the calibrated note")


def survives_a_freeze_without_a_chime(box: Box) -> None:
    box.show(NO_HANDS)
    frozen = box.until("silence", lambda status: not status["heard"]["hands"])["pid"]
    box.run("sleep 2")
    box.run(
        f"systemd-run --collect --unit recorder {RECORD} {OUT}/restart.raw; kill -STOP {frozen}"
    )
    box.until("a restart", lambda status: status["pid"] != frozen and is_ready(status))
    box.run("sleep 3")
    log = box.run("systemctl stop recorder; journalctl --unit theremin --lines 40")
    expect("Watchdog timeout" in log, "the watchdog restarts a frozen service")
    heard = heard_in(box.out / "restart.raw")
    # The recording must have outlasted the watchdog's 30 s.
    expect(heard.time_s[-1] > 30 and heard.level_db.max() < SILENT_DB, "a restart does not chime")


def survives_losing_its_card(box: Box) -> None:
    unplugging = box.machine.start(f"echo snd_aloop.0 >{ALOOP}/unbind")
    status = box.until("the fault", lambda s: "sound" in [fault["part"] for fault in s["faults"]])
    expect(not status["sound"], f"the lost card is named: {status['faults'][0]['words']}")
    wait_for("the service to let go of the card", unplugging)
    box.run(f"echo snd_aloop.0 >{ALOOP}/bind")
    box.plays(NOTE, CALIBRATED_CENTS, "it plays again when the card is back")


def sends_midi(box: Box) -> None:
    def heard(name: str, pattern: bytes) -> bool:
        return bool(re.search(pattern, (box.out / name).read_bytes()))

    def held_notes() -> set[str]:
        held: set[str] = set()
        dump = (box.out / "aseqdump.txt").read_text()
        for kind, note in re.findall(r"Note (on|off) +\d+, note (\d+)", dump):
            held = held | {note} if kind == "on" else held - {note}
        return held

    box.show(NO_HANDS)
    box.theremin("config set midi.enabled=true midi.device=VirMIDI")
    wait_for("the port", lambda: "Theremin" in box.run("aconnect --input || true"))
    (box.out / "aseqdump.txt").touch()
    box.run(
        f"systemd-run --collect --unit dump -p StandardOutput=append:{OUT}/aseqdump.txt"
        " stdbuf -oL aseqdump --port Theremin"
    )
    # The device comes after the settings that name it.
    box.run(
        "modprobe snd-virmidi midi_devs=1; udevadm settle;"
        f" systemd-run --collect --unit synth amidi --port hw:VirMIDI,0 --receive {OUT}/synth.bin"
    )
    wait_for("the connection", lambda: box.run("aconnect -l").count("Connected From") == 2)
    box.show(NOTE)
    wait_for("a note", held_notes)
    expect(heard("aseqdump.txt", b"Pitch bend"), "notes and bends reach aseqdump")
    wait_for("a note at the device", lambda: heard("synth.bin", b"\x90"))
    expect(heard("synth.bin", b"\xe0"), "they reach a device that was plugged in late")

    killed = box.until("the note", lambda status: status["heard"]["volume"])["pid"]
    before = (box.out / "synth.bin").stat().st_size
    box.run(f"kill -9 {killed}")
    box.show(NO_HANDS)
    box.until("a restart", lambda status: status["pid"] != killed and is_ready(status))
    box.run("sleep 3")
    since = (box.out / "synth.bin").read_bytes()[before:]
    # A note-off, or "all notes off", which running status may leave without its first byte.
    expect(re.search(b"\x80|\x7b\x00", since), "kill -9 leaves no note held on the device")
    box.run("systemctl stop dump synth")
    box.theremin("config set midi.enabled=false")
