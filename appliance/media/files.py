"""Checks on the paths that a user names, and outputs that appear whole or not at all."""

import mimetypes
import os
import secrets
import shutil
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path

from appliance.errors import ThereminError, os_errors
from appliance.storage.paths import BOX, app_paths

HIDDEN_FOLDERS = "/home", "/root", "/tmp", "/var/tmp"  # by the unit's ProtectHome and PrivateTmp
_WRITE_HINT = "Choose a folder that exists, has room and is yours to write in."


def named_as(path: Path, *kinds: str) -> bool:
    """Whether its suffix is that of an "image", a "video" or an "audio" file."""
    return (mimetypes.guess_type(f"name{path.suffix}")[0] or "").partition("/")[0] in kinds


def check_input(path: Path, kind: str) -> None:
    """Refuses anything but a readable, non-empty file. `kind` is a noun, such as "video"."""
    with os_errors(f"Cannot read {path}", "Check its name and permissions."):
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise ThereminError(f"{path} is a folder. Name a {kind} file inside it.")
        if not stat.S_ISREG(status.st_mode):
            raise ThereminError(f"{path} is a device or a pipe. Name a {kind} file.")
        path.open("rb").close()
    if status.st_size == 0:
        raise ThereminError(f"{path} is empty. Copy or record the {kind} again.")


def check_track(path: Path) -> None:
    """Refuses what is no readable file. The box's service sees less than its owner does."""
    if app_paths() == BOX and any(map(path.is_relative_to, HIDDEN_FOLDERS)):
        raise ThereminError(f"The service cannot see {path}. Copy it to {BOX.config_folder}.")
    check_input(path, "sound")


@contextmanager
def staged(outputs: Sequence[Path], inputs: Iterable[Path] = ()) -> Iterator[dict[Path, Path]]:
    """Yields a draft path for each output. The drafts are renamed only if the block succeeds.

    It replaces any file but an input. For a name that a user gave, use `overwrite.drafted`.
    """
    with ExitStack() as removals:
        drafts = make_drafts(removals, outputs, inputs)
        what = f"{outputs[0]} and the other outputs" if outputs[1:] else "".join(map(str, outputs))
        with os_errors(f"Cannot write {what}", _WRITE_HINT) if outputs else nullcontext():
            yield drafts
            for output, draft in drafts.items():
                draft.replace(os.path.realpath(output))


def make_drafts(
    removals: ExitStack, outputs: Sequence[Path], inputs: Iterable[Path]
) -> dict[Path, Path]:
    """Creates an empty file beside each output, which also proves that it can be written."""
    targets = {output: Path(os.path.realpath(output)) for output in outputs}
    if len(set(targets.values())) < len(outputs):
        raise ThereminError("Two outputs name the same file. Give each a name of its own.")
    read = {_identity(path) for path in inputs if os.path.exists(path)}
    drafts: dict[Path, Path] = {}
    for output, target in targets.items():
        with os_errors(f"Cannot write {output}", _WRITE_HINT):
            _check_replaceable(output, read)
            drafts[output] = draft = target.with_name(f".theremin-{secrets.token_hex(6)}.part")
            draft.touch(exist_ok=False)
            removals.callback(draft.unlink, missing_ok=True)
        with suppress(OSError):  # a new output, or a disk without permissions
            shutil.copymode(target, draft)
    return drafts


@contextmanager
def output_folder(path: Path) -> Iterator[None]:
    """Make the folder if need be, and take it away again if the block fails."""
    with os_errors(f"Cannot write {path}", _WRITE_HINT):
        if path.exists() and not path.is_dir():
            raise ThereminError(f"{path} is a file. Name a folder to write into.")
        made = [folder for folder in (path, *path.parents) if not folder.exists()]
        path.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except BaseException:
        with suppress(OSError):  # someone else has put a file there meanwhile
            for folder in made:
                folder.rmdir()
        raise


def _check_replaceable(output: Path, read: set[tuple[int, int]]) -> None:
    if not output.exists():
        return
    if not output.is_file():
        raise ThereminError(f"{output} is a folder, a device or a pipe. Name a file to write.")
    if _identity(output) in read:
        raise ThereminError(f"{output} is an input, and would be overwritten. Write elsewhere.")
    # Renaming needs only the folder's permission, and would pass over a write-protected file.
    output.open("ab").close()


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
