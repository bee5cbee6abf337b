"""`python -m tools.vm FOLDER`"""

import shutil
import time
from contextlib import suppress
from pathlib import Path

import click

from appliance.errors import ThereminError
from tools.bench import command
from tools.vm import board, installing, performing, phone, playing, provisioning
from tools.vm.box import OUT, Box
from tools.vm.machine import Machine

# If one of these fails, the later steps could only time out.
REQUIRED = installing.boots, installing.installs, playing.calibrates_on_a_press
STEPS = (
    installing.boots,
    installing.refuses_what_cannot_work,
    installing.installs,
    playing.chimes_at_its_first_start,
    playing.plays_from_the_camera,
    playing.is_confined,
    board.keeps_its_priority_and_memory,
    board.holds_the_clock_while_it_runs,
    playing.calibrates_on_a_press,
    playing.survives_kill_9,
    playing.survives_a_freeze_without_a_chime,
    playing.survives_losing_its_card,
    board.sets_only_a_fresh_cards_level,
    board.writes_a_selftest_report,
    playing.sends_midi,
    performing.obeys_a_midi_pedal,
    performing.shuts_down_with_no_other_privilege,
    phone.serves_a_phone,
    installing.survives_a_power_cut_during_an_upgrade,
    installing.rolls_back_a_bad_release,
    installing.upgrades,
    installing.uninstalls,
)


@click.command()
@click.argument("folder", type=command.KEPT_FOLDER)
def main(folder: Path) -> None:
    """Install the last commit in a Debian VM, and play it. Exits with 1 if a check fails.

    FOLDER keeps the built system and the wheels, and under run/ the last run's disk and logs.
    """
    folder = folder.resolve()
    root, run = provisioning.built_root(folder), folder / "run"
    shutil.rmtree(run, ignore_errors=True)
    box = Box(Machine(root, run))
    provisioning.fill_share(box.machine.share, root, folder / "wheels")
    failed, start_s = [], time.monotonic()
    try:
        for step in STEPS:
            name = step.__name__.replace("_", " ")
            print(f"{time.monotonic() - start_s:5.0f} s: it {name}", flush=True)
            try:
                step(box)
            except ThereminError as error:
                print(f"  FAILED  {error}", flush=True)
                failed.append(name)
                if step in REQUIRED:
                    break
            finally:
                with suppress(ThereminError, OSError):  # the guest may be what failed
                    box.run(f"journalctl --unit theremin >{OUT}/journal.log")
    finally:
        box.machine.cut_power()
    if failed:
        raise ThereminError(f"Failed: {', '.join(failed)}. The logs are in {box.out}.")
    print(f"Every check passed, in {time.monotonic() - start_s:.0f} s.")


if __name__ == "__main__":
    command.run(main)
