"""Finds the two calibration poses in a recording, where no prompts set their timing."""

from collections.abc import Iterable, Iterator
from itertools import groupby, takewhile

from appliance.calibration.geometry import Calibration
from appliance.calibration.poses import BadPoses, HeldPose, moves, solve
from appliance.calibration.procedure import wrong_count_message
from appliance.calibration.stillness import TREMOR_PX, HeldBlob, StillnessDetector, all_held
from appliance.vision.hands import Hands
from appliance.vision.layout import Size, alike

HOLD_S = 0.6
LONGEST_S = 60.0
NO_POSES = (
    "Its first minute does not show two poses. Hold both hands still for a second at the lowest "
    "note and silence, then at the highest note and full volume."
)


def from_recording(surveys: Iterable[Hands], low_is_loud: bool = False) -> Calibration:
    """Uses the first pose that gives a valid calibration together with an earlier pose."""
    earlier: list[HeldPose] = []
    reason = ""
    for high, size_px in _poses(takewhile(lambda hands: hands.time_s < LONGEST_S, surveys)):
        for low in reversed(earlier):
            try:
                if calibration := _attempt(low, high, size_px, low_is_loud):
                    return calibration
            except BadPoses as error:
                reason = reason or str(error)
        earlier.append(high)
    raise BadPoses(reason or NO_POSES)


def _poses(surveys: Iterable[Hands]) -> Iterator[tuple[HeldPose, Size]]:
    stillness = StillnessDetector(HOLD_S)
    moments = (
        (all_held(blobs) or [], hands.size_px)
        for hands in surveys
        if (blobs := stillness.update(hands)) is not None
    )
    for (count, size_px), run in groupby(moments, lambda moment: (len(moment[0]), moment[1])):
        if count >= 2:
            poses = [pose for pose, _ in run]
            yield [_throughout(blob, poses) for blob in poses[len(poses) // 2]], size_px


def _throughout(blob: HeldBlob, poses: Iterable[HeldPose]) -> HeldBlob:
    """The same blob, with its samples from the whole time that the pose lasted."""
    centre = blob.centre
    samples = (sample for pose in poses for held in pose for sample in held.samples)
    return HeldBlob(
        tuple({s.time_s: s for s in samples if abs(s.centre - centre) < TREMOR_PX}.values())
    )


def _attempt(low: HeldPose, high: HeldPose, size_px: Size, low_is_loud: bool) -> Calibration | None:
    """Whatever stays in one place through both poses is taken for a still object, not a hand."""
    ignored = []
    if len(low) > 2 or len(high) > 2:
        ignored = [blob.extent for blob in low if _among(blob, high)]
        low, high = ([t for t in a if not _among(t, b)] for a, b in ((low, high), (high, low)))
    if len(low) < 2 or len(high) < 2:
        return None
    if len(low) > 2 or len(high) > 2:
        raise BadPoses(wrong_count_message(max(len(low), len(high))))
    if not any(move.significant for move in moves(low, high)):
        return None
    return solve(low, high, ignored, size_px, "", low_is_loud)


def _among(blob: HeldBlob, pose: HeldPose) -> bool:
    return any(alike(blob.extent, other.extent) for other in pose)
