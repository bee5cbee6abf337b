"""Check out a source's files at its commit, and download no other file of the repository."""

import os
import re
import subprocess
from pathlib import Path

from appliance.errors import ThereminError
from tools.data.manifest import Checkout, Source


def check_out(source: Source, base_url: str, clones: Path) -> Checkout:
    repository, commit = source.repository.split("@")
    clone = clones / repository
    if not clone.exists():
        clones.mkdir(parents=True, exist_ok=True)
        url = f"{base_url.rstrip('/')}/{repository}"
        _git(clones, "clone", "--filter=blob:none", "--no-checkout", "--", url, repository)
    paths = _git(clone, "ls-tree", "-rz", "--name-only", commit).split("\0")[:-1]
    files: dict[str, str] = {}
    for path in paths:
        if match := re.fullmatch(source.files, path):
            files.setdefault(source.name.format(*match.groups()), path)
    labels = [path for path in paths if re.fullmatch(source.labels, path)]
    for pattern, found in (source.files, files), (source.labels, labels):
        if pattern and not found:
            raise ThereminError(f"{source.repository} has no file like {pattern}.")
    patterns = ("/" + re.sub(r"([][*?\\ ])", r"\\\1", path) for path in (*files.values(), *labels))
    _git(clone, "sparse-checkout", "set", "--no-cone", "--stdin", given="\n".join(patterns))
    _git(clone, "checkout", "--force", "--detach", commit)
    named = {name: clone / files[name] for name in sorted(files)}
    return Checkout(source, named, [clone / path for path in labels])


def _git(folder: Path, *arguments: str, given: str = "") -> str:
    # Without this, git would ask for a password for a repository that has been deleted.
    environment = os.environ | {"GIT_TERMINAL_PROMPT": "0"}
    command = ["git", "-C", str(folder), *arguments]
    done = subprocess.run(command, input=given, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise ThereminError(f"git {arguments[0]} failed in {folder}: {done.stderr.strip()}")
    return done.stdout
