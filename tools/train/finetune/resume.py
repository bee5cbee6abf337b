"""Keep a record of what a run began with, so that it never resumes on anything else."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from appliance.errors import ThereminError
from appliance.media.files import output_folder, staged
from tools.train.data.stock import Photo

RECORD = "began-with.txt"


def fingerprint(photos: Mapping[str, Photo]) -> str:
    """Of the pixels in their order, so that saving a label again unchanged is no change."""
    digest = hashlib.sha256()
    for photo in photos.values():
        digest.update(photo.bgr.tobytes())
        digest.update(photo.label.tobytes())
    return digest.hexdigest()


def claim(run: Path, terms: Mapping[str, object]) -> bool:
    """Begin a run in this folder, or check the one there. True if there is one to resume."""
    lines = {name: f"{name}: {value}" for name, value in terms.items()}
    record = run / RECORD
    with output_folder(run):
        if not record.exists() and any(run.iterdir()):
            raise ThereminError(f"{run} holds other files. Name a new or empty folder for --out.")
        if not (run / "state.pt").exists():
            with staged([record]) as drafts:
                drafts[record].write_text("\n".join(lines.values()) + "\n")
            return False
        recorded = record.read_text().splitlines()
    if changed := [name for name, line in lines.items() if line not in recorded]:
        raise ThereminError(
            f"{' and '.join(changed)} changed since the run in {run} began. "
            "Name a new folder for --out, or undo the change to resume."
        )
    return True
