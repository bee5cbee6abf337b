"""The prompted calibration: hands away, the low pose, then the high pose, timed by the frames."""

from dataclasses import dataclass

from appliance.calibration.geometry import CalibrationStep, Progress
from appliance.calibration.poses import CUT_OFF, BadPoses, moves, solve, summary
from appliance.calibration.stillness import MIN_RUNS, Blob, HeldBlob, StillnessDetector, all_held
from appliance.vision.hands import Hands
from appliance.vision.layout import Reaches, alike

AWAY_S = 2.5  # time for the hand that pressed the button to leave
LINGER_S = 5.0  # the wait while something stays in view, in case it is a slow hand
EMPTY_S = 0.5
REACT_S = 1.5  # from a prompt to the earliest moment at which its pose is taken
REFUSE_AFTER_S = 2.5  # a bad pose gets this long, since the hands may move one at a time
TIME_OUT_S = 30.0  # for each step
GONE_S = 0.5

AWAY = "Take both hands out of the camera's view."
LOW = "Hold the lowest note and silence: the volume hand {}. Keep still."
HIGH = "Now the highest note and full volume: the volume hand {}. Keep still."
NOT_AWAY = "Something kept moving in view. Take both hands away, and step back from the lens."
NOT_STILL = "The hands did not hold still. Keep both in view, and still for a second."
NOT_MOVED = "The hands stayed in the first pose. Move on when the next tone sounds."


def wrong_count_message(count: int) -> str:
    if count > 2:
        return f"{count} hands were in view. Keep other hands and faces away from the lens."
    seen = "Only one hand was" if count else "No hands were"
    return f"{seen} seen. Take both away, then hold them in good light, 30 to 60 cm from the lens."


@dataclass
class _StaticObject:
    """Something that kept still while the hands should have been away, such as a lamp."""

    extent: Reaches
    seen_s: float
    left: bool = False  # it has since left its place, as a hand would
    proven: bool = False  # it was seen beside two hands, so it is not one of the player's


class CalibrationProcedure:
    """The state machine of one calibration. `progress` holds its step, prompt and result."""

    def __init__(self, view: str, low_is_loud: bool = False) -> None:
        self._view, self._low_is_loud = view, low_is_loud
        self._stillness = StillnessDetector()
        self._statics: list[_StaticObject] = []
        self._low: list[HeldBlob] = []
        self.progress = Progress(CalibrationStep.HANDS_AWAY, AWAY)
        self._began_s: float | None = None
        self._reason = NOT_AWAY  # the explanation to give at a time-out
        self._invalid_since_s: float | None = None
        self._occupied_s, self._occupied_runs = 0.0, 0

    def update(self, hands: Hands) -> Progress:
        if self.progress.ended or (blobs := self._stillness.update(hands)) is None:
            return self.progress
        time_s, before = hands.time_s, self.progress
        if self._began_s is None or time_s < self._began_s:
            self._began_s = self._occupied_s = time_s
        elapsed_s = time_s - self._began_s
        if before.step == CalibrationStep.HANDS_AWAY:
            self._await_empty(blobs, time_s, elapsed_s)
        else:
            self._await_pose(self._without_statics(blobs, time_s), hands, elapsed_s)
        if self.progress is not before:
            self._began_s = time_s
        elif elapsed_s > TIME_OUT_S:
            self.progress = Progress(CalibrationStep.REFUSED, f"Timed out. {self._reason}")
        return self.progress

    def _await_empty(self, blobs: list[Blob], time_s: float, elapsed_s: float) -> None:
        runs, held = self._stillness.runs, all_held(blobs)
        for one in filter(None, (blob.held() for blob in blobs)):
            if not any(alike(static.extent, one.extent) for static in self._statics):
                self._statics.append(_StaticObject(one.extent, time_s))
        self._without_statics(blobs, time_s)
        if blobs:
            self._occupied_s, self._occupied_runs = time_s, runs
        empty = time_s - self._occupied_s >= EMPTY_S and runs - self._occupied_runs >= MIN_RUNS - 1
        if (empty and elapsed_s >= AWAY_S) or (held and elapsed_s >= LINGER_S):
            for static in self._statics:
                static.proven = False
            self.progress = Progress(
                CalibrationStep.LOW_POSE, LOW.format("high" if self._low_is_loud else "low")
            )

    def _without_statics(self, blobs: list[Blob], time_s: float) -> list[Blob]:
        others, found = list(blobs), []
        for static in sorted(self._statics, key=lambda static: static.left):
            same = [blob for blob in others if alike(static.extent, blob.last.extent)]
            if same and (len(others) > 2 or not static.left or static.proven):
                others.remove(same[0])
                static.seen_s = time_s
                found.append(static)
            static.left |= time_s - static.seen_s > GONE_S
        for static in found:
            static.proven |= len(others) >= 2
        return others

    def _await_pose(self, blobs: list[Blob], hands: Hands, elapsed_s: float) -> None:
        pose = all_held(blobs)
        self._reason = NOT_STILL if len(blobs) == 2 else wrong_count_message(len(blobs))
        if pose is None or len(pose) < 2 or elapsed_s < REACT_S:
            self._invalid_since_s = None
            return
        try:
            self._take(pose, hands)
            self._invalid_since_s = None
        except BadPoses as error:
            self._reason = str(error)
            self._invalid_since_s = self._invalid_since_s or hands.time_s
            if hands.time_s - self._invalid_since_s >= REFUSE_AFTER_S:
                self.progress = Progress(CalibrationStep.REFUSED, self._reason)

    def _take(self, pose: list[HeldBlob], hands: Hands) -> None:
        if len(pose) > 2:
            raise BadPoses(wrong_count_message(len(pose)))
        if not all(hand.whole for hand in pose):
            raise BadPoses(CUT_OFF)
        if not self._low:
            self._low = pose
            self.progress = Progress(
                CalibrationStep.HIGH_POSE, HIGH.format("low" if self._low_is_loud else "high")
            )
        elif any(move.significant for move in moves(self._low, pose)):
            ignored = [static.extent for static in self._statics if static.proven]
            result = solve(self._low, pose, ignored, hands.size_px, self._view, self._low_is_loud)
            self.progress = Progress(CalibrationStep.DONE, f"The {summary(result)}.", result)
        else:
            self._reason = NOT_MOVED
