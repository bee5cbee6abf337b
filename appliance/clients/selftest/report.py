"""The self-test's report, as Markdown. Its findings are indented as code, so they stay text."""

import base64
from collections.abc import Iterable

from appliance.clients.doctor.findings import Finding
from appliance.service.control.protocol import FrameView

_TITLE = "# Theremin.AI self-test\n"


def report(
    versions: Iterable[str], sections: dict[str, list[Finding]], picture: FrameView | None
) -> bytes:
    parts = [_TITLE, _as_code(versions)]
    for heading, found in sections.items():
        parts += [f"## {heading}\n", _as_code(each.label + each.message for each in found)]
    if picture:
        encoded = base64.b64encode(picture.jpeg).decode()
        parts.append(f"## Picture\n\n![What the camera saw](data:image/jpeg;base64,{encoded})\n")
    return "\n".join(parts).encode(errors="backslashreplace")


def _as_code(lines: Iterable[str]) -> str:
    return "".join(f"    {' '.join(line.splitlines())}\n" for line in lines)
