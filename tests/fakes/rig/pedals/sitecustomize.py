"""On a service's PYTHONPATH, this gives ALSA's sequencer the controller at RIG_PEDALS."""

import os
import sys
from pathlib import Path
from types import SimpleNamespace

if "midi_in" in sys.orig_argv:
    from tests.fakes.pedal_board import PedalSequencer

    PedalSequencer(SimpleNamespace(setattr=setattr), Path(os.environ["RIG_PEDALS"]))
