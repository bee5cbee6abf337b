"""The data of a finished calibration, and the progress of a running one."""

from enum import Enum
from typing import Annotated

from msgspec import Meta, Struct

MAX_IGNORED = 4
NARROWEST_FIELD = 0.1  # picture widths; one pixel is then 37 cents
MIN_SIZE_RATIO = 1.15  # between the volume hand's two poses: 6 cm at a height of 40

# Every number has both bounds, which also rejects NaN and infinity.
Degrees = Annotated[float, Meta(ge=-180, le=180)]  # clockwise from the right, in the camera's frame
Place = Annotated[float, Meta(ge=-3, le=3)]  # picture widths along a direction; the middle is 0.5
Size = Annotated[float, Meta(ge=0.01, le=2)]
# How far an object reaches from the picture's middle at 0, 45 ... 315 degrees, in picture widths.
Extent = Annotated[tuple[Place, ...], Meta(min_length=8, max_length=8)]


class Calibration(Struct, frozen=True, forbid_unknown_fields=True):
    """Where the two hands play in one camera's picture. The field names are a stored format."""

    # The camera and sensor mode that it was made in; empty if from a recording.
    view: Annotated[str, Meta(max_length=1000)]
    aspect: Annotated[float, Meta(ge=0.2, le=5)]  # the picture's width over its height
    outward_deg: Degrees  # the direction in which the pitch rises
    low_edge: Place  # of the pitch hand at each pose, along `outward_deg`
    high_edge: Place
    low_palm: Size  # its palm's width at each pose, in picture widths
    high_palm: Size
    near_size: Size  # of the volume hand: sqrt(hand area / picture area)
    far_size: Size
    side_deg: Degrees  # from the volume hand to the pitch hand
    divide: Place  # between the two, along `side_deg`
    fingers_deg: Degrees  # where they point, which only turns drawings and positions upright
    ignored: Annotated[tuple[Extent, ...], Meta(max_length=MAX_IGNORED)] = ()
    # False in older files, whose palm widths were measured on outlines. Those differ from the
    # present measure by several percent, so correcting for height with them would detune the note.
    palms_from_size: bool = False

    def __post_init__(self) -> None:
        if not self.high_edge - self.low_edge >= NARROWEST_FIELD:
            raise ValueError(f"high_edge must be at least {NARROWEST_FIELD} beyond low_edge")
        if not self.near_size >= MIN_SIZE_RATIO * self.far_size:
            raise ValueError(f"near_size must be at least {MIN_SIZE_RATIO} times far_size")
        if not 1 / 3 <= self.low_palm / self.high_palm <= 3:
            raise ValueError("low_palm and high_palm must be within 3 times each other")
        if any(extent[n] + extent[n + 4] <= 0 for extent in self.ignored for n in range(4)):
            raise ValueError("each ignored thing must have a width")

    def fits(self, width_px: int, height_px: int) -> bool:
        """Whether a picture has the calibrated shape. Another shape shows another field of view."""
        return abs(width_px / height_px / self.aspect - 1) < 0.01


class CalibrationStep(Enum):
    HANDS_AWAY = "hands away"
    LOW_POSE = "low pose"
    HIGH_POSE = "high pose"
    DONE = "done"
    REFUSED = "refused"


class Progress(Struct, frozen=True, rename={"message": "words"}):
    step: CalibrationStep
    message: str  # the prompt, or why the calibration was refused and what to do
    calibration: Calibration | None = None  # once done

    @property
    def ended(self) -> bool:
        return self.step in (CalibrationStep.DONE, CalibrationStep.REFUSED)
