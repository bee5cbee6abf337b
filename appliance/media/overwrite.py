"""The rule for every command's outputs: one replaces only an earlier output of its own kind."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from appliance.errors import ThereminError
from appliance.media.files import make_drafts, staged
from appliance.media.output_kinds import OutputKind
from appliance.storage.paths import app_paths


@contextlib.contextmanager
def drafted(
    outputs: Sequence[tuple[Path, OutputKind]], inputs: Sequence[Path] = (), force: bool = False
) -> Iterator[dict[Path, Path]]:
    """Give each output a draft to write. They take their real names only if the block succeeds.

    With `force`, an output replaces any file but one of the `inputs`.
    """
    guarded = [] if force else outputs
    with staged([path for path, _ in outputs], inputs) as drafts:
        _check(guarded)
        yield drafts
        _check(guarded)  # a long run leaves time to save something else under one of the names
        for path, kind in outputs:
            kind.sign(drafts[path])


def check_outputs(outputs: Sequence[tuple[Path, OutputKind]], force: bool = False) -> None:
    """Makes the checks of `drafted`, for a command that writes its outputs in place."""
    with contextlib.ExitStack() as drafts:
        make_drafts(drafts, [path for path, _ in outputs], ())
        _check([] if force else outputs)


def _check(outputs: Sequence[tuple[Path, OutputKind]]) -> None:
    for path, kind in outputs:
        if _is_stored(path):
            raise ThereminError(
                f"{path} is where the theremin keeps its own data. "
                "Choose another name, or add --force to write there."
            )
        if not _is_replaceable(path, kind):
            raise ThereminError(
                f"{path} exists, and {kind.refusal}. "
                "Choose another name, or add --force to replace it."
            )


def _is_stored(path: Path) -> bool:
    """Whether the program keeps its own data at this path, whether or not the file exists yet."""
    own, target = app_paths(), Path(os.path.realpath(path))
    if target.suffix == ".json" and os.path.realpath(own.state_folder) == str(target.parent):
        return True
    return str(target) in map(os.path.realpath, (own.config, own.gestures, own.calibration))


def _is_replaceable(path: Path, kind: OutputKind) -> bool:
    try:
        # An empty file, such as `mktemp` makes, has nothing to lose.
        return not path.stat().st_size or kind.recognises(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError)
