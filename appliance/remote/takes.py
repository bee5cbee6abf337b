"""The takes: to list, to hear, to download and to see as a report."""

import asyncio
import math
from pathlib import Path
from statistics import fmean
from urllib.parse import quote

from aiohttp import web

from appliance.remote.actions import in_force
from appliance.remote.display import semitones
from appliance.remote.guard import Refusal, as_json
from appliance.storage.takes import StoredTake, find_take, list_takes

CHART_STEPS = 2  # of the pitch track, to one point of the chart: enough for a vibrato


class TakeShelf:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._reporting: asyncio.Future[dict[str, object]] | None = None

    async def listing(self, _request: web.Request) -> web.Response:
        """The newest first."""
        takes = await asyncio.to_thread(list_takes, self._folder)
        return as_json(
            [
                {
                    "name": take.name,
                    "length_s": take.length_s,
                    "size_bytes": take.size_bytes,
                    "video": bool(take.video),
                }
                for take in reversed(takes)
                if take.name.isprintable()  # which a name that is not UTF-8 never is
            ]
        )

    async def file(self, request: web.Request) -> web.FileResponse:
        take = await self._named(request)
        if not (path := take.wav if request.match_info["kind"] == "sound" else take.video):
            raise Refusal(404, f"The take {take.name} has no video.")
        saving = f"attachment; filename*=UTF-8''{quote(path.name)}"
        return web.FileResponse(path, headers={"Content-Disposition": saving})

    async def report(self, request: web.Request) -> web.Response:
        """One at a time, since a long take occupies a core for a good while."""
        take = await self._named(request)
        if self._reporting and not self._reporting.done():
            raise Refusal(429, "Another report is being made. Try again when it is done.")
        self._reporting = asyncio.ensure_future(asyncio.to_thread(_report, take.wav))
        return as_json(await asyncio.shield(self._reporting))

    async def _named(self, request: web.Request) -> StoredTake:
        # With its suffix, a take that is called "last" is not taken for the newest.
        return await asyncio.to_thread(find_take, self._folder, f"{request.match_info['name']}.wav")


def _report(wav: Path) -> dict[str, object]:
    """Against the scale and the key that are in force."""
    # These load the decoder, which an idle server does without.
    from appliance.practice.held_notes import sounding
    from appliance.practice.pitch_track import STEP_S
    from appliance.practice.report import report_take

    tuning = in_force().settings.tuning
    notes, track = report_take(wav, tuning)
    cents = track.cents.copy()
    cents[~sounding(track)] = math.nan  # which JSON gives as null
    return {
        "notes": notes,
        "mean_error_cents": fmean([abs(note.error_cents) for note in notes] or [0]),
        "step_s": CHART_STEPS * STEP_S,
        "semitones": [
            semitones(each, tuning.reference_hz) for each in cents[::CHART_STEPS].tolist()
        ],
    }
