"""What a gig needs of the installed service: a MIDI pedal, and a shutdown from a footswitch."""

from tools.vm.box import AS_OWNER, NO_HANDS, PINS, Box, expect
from tools.vm.machine import wait_for
from tools.vm.playing import is_ready

REQUEST = "/run/theremin/shutdown"
FOOTSWITCH_PIN = 17


def obeys_a_midi_pedal(box: Box) -> None:
    def send(digits: str) -> None:
        box.run(f"amidi --port hw:VirMIDI,0 --send-hex '{digits}'")

    box.show(NO_HANDS)
    box.run("modprobe snd-virmidi midi_devs=1; udevadm settle")
    box.theremin(
        "config set midi_in.device=VirMIDI stage.set_list=cello,lead,bass"
        ' "midi_in.actions.cc 80=next song"'
    )
    box.until("the controller", lambda status: "VirMIDI" in status["midi_in"])
    send("c0 01")
    status = box.until("a song", lambda status: status["song"])
    expect(status["preset"] == "lead", "a program change chooses its song, through the kernel")
    send("b0 50 7f b0 50 00")
    status = box.until("another song", lambda status: status["song"] != 2)
    expect(status["preset"] == "bass", "a controller goes on to the next song")
    box.theremin("preset default")
    box.theremin("config reset midi_in")
    box.theremin("config reset stage")


def shuts_down_with_no_other_privilege(box: Box) -> None:
    box.show(NO_HANDS)
    pid = box.until("the camera and the card", is_ready)["pid"]
    rights = box.run(f"grep -E '^(CapBnd|NoNewPrivs)' /proc/{pid}/status").split()
    expect(rights[1::2] == ["0" * 16, "1"], "the service has no capability, and can gain none")
    refusal = box.machine.attempt("runuser --user theremin -- systemctl --no-ask-password poweroff")
    expect(refusal.status, f"its account cannot ask systemd to power off: {refusal.output}")
    for account in "runuser --user nobody --", AS_OWNER:
        refusal = box.machine.attempt(f"{account} touch {REQUEST}")
        expect("Permission denied" in refusal.output, f"`{account} touch {REQUEST}` is refused")
    user = box.run("systemctl show --property User --value theremin-shutdown.service")
    expect(user == "theremin", "the unit that answers the request does not run as root")
    box.run("systemd-analyze verify --recursive-errors=yes theremin-shutdown.{path,service}")

    box.theremin(f'config set "panel.actions.gpio {FOOTSWITCH_PIN} hold=shutdown"')
    box.until("the footswitch", lambda status: f"{FOOTSWITCH_PIN} switch" in status["panel"])
    box.theremin("action record start")
    wait_for("the take", lambda: box.run("find /var/lib/theremin/takes -size +100k"))
    box.machine.start(f"echo pull-down >{PINS}/sim_gpio{FOOTSWITCH_PIN}/pull")
    try:
        wait_for("the power to go", box.machine.powered_down)
    finally:  # the later steps need a guest, whatever has happened
        box.machine.cut_power()
        box.machine.boot()
        box.run("systemctl is-system-running --wait || true")
        box.watch_status()
    box.until("the camera and the card", is_ready)
    expect(box.theremin("takes").count(" MB") == 1, "a footswitch powers off, and the take stays")
    waiting = box.run("systemctl is-active theremin-shutdown.path || true")
    expect(waiting == "active", "it boots again, and waits for the next request")
    box.theremin("config reset panel.actions")
