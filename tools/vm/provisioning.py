"""What the host makes for a guest that has no network: root, packages, wheels and source."""

import hashlib
import shutil
from pathlib import Path

from appliance.errors import ThereminError
from tools.bench.command import output_of

HERE = Path(__file__).parent
REPOSITORY = HERE.parents[1]
PROGRAMS = "mmdebstrap", "qemu-system-x86_64", "qemu-img", "dpkg-scanpackages", "mkfs.ext4"
PLATFORMS = [f"--platform=manylinux{glibc}_x86_64" for glibc in ("2014", "_2_27", "_2_28", "_2_34")]
# picamera2 imports its preview's bindings, which only Raspberry Pi OS has.
PYKMS = "from unittest.mock import MagicMock\nPixelFormat = MagicMock()\n"


def built_root(folder: Path) -> Path:
    """The guest's system, which is built again only when root.sh has changed."""
    for program in PROGRAMS:
        if not shutil.which(program):
            raise ThereminError(f"There is no {program}. Install it as docs/install.md says.")
    digest = hashlib.sha256((HERE / "root.sh").read_bytes()).hexdigest()
    root, draft = folder / f"root-{digest[:8]}", folder / "draft"
    if not root.exists():
        for stale in (draft, *folder.glob("root-*")):
            shutil.rmtree(stale, ignore_errors=True)
        draft.mkdir(parents=True)
        output_of(HERE / "root.sh", draft)
        draft.rename(root)
    return root


def fill_share(share: Path, root: Path, wheels: Path) -> None:
    (share / "out").mkdir(parents=True)
    (share / "out").chmod(0o777)
    shutil.copytree(HERE / "guest", share / "guest")
    output_of("git", "-C", REPOSITORY, "archive", "--output", share / "source.tar", "HEAD")
    pins = share / "requirements.txt"
    pins.write_text(output_of("git", "-C", REPOSITORY, "show", "HEAD:systemd/requirements.txt"))
    output_of(
        *("python3", "-m", "pip", "download", "--no-deps", "--python-version=3.13", *PLATFORMS),
        *("--dest", wheels, "--requirement", pins),
    )
    shutil.copytree(wheels, share / "wheels")
    debs = share / "debs"
    debs.mkdir()
    for stand_in in (root / "stand-ins").iterdir():
        _package(stand_in, debs)
    (debs / "Packages").write_text(output_of("dpkg-scanpackages", ".", cwd=debs))


def _package(stand_in: Path, debs: Path) -> None:
    name = f"python3-{stand_in.name}"
    tree = debs / name
    modules = shutil.copytree(stand_in, tree / "usr/lib/python3/dist-packages")
    shutil.rmtree(modules / "bin", ignore_errors=True)
    if stand_in.name == "picamera2":
        (modules / "pykms.py").write_text(PYKMS)
        shutil.copy(HERE / "guest/virtual_camera.py", modules / "picamera2")
        with (modules / "picamera2/__init__.py").open("a") as opening:
            opening.write("from . import virtual_camera\n")
    (tree / "DEBIAN").mkdir(mode=0o755)
    (tree / "DEBIAN/control").write_text(
        f"Package: {name}\nVersion: 1\nArchitecture: amd64\nMaintainer: Theremin.AI\n"
        "Description: stands in for Raspberry Pi OS's package\n"
    )
    output_of("dpkg-deb", "-Znone", "--build", tree, debs / f"{name}.deb")
    shutil.rmtree(tree)
