"""The stored form of a gesture: a silhouette, and for a movement also its track."""

from typing import Annotated

from msgspec import Meta, Struct

SIDE_PX = 112
TRACK_POINTS = 64
MIN_PX = 200  # a normalised hand covers about 1,800

# One bit for each pixel, row by row. The hand is centred and scaled, but not rotated.
Bits = Annotated[bytes, Meta(min_length=SIDE_PX**2 // 8, max_length=SIDE_PX**2 // 8)]
# Signed bytes: right, down and toward the lens, for points that are evenly spaced along the way.
Steps = Annotated[bytes, Meta(min_length=3 * TRACK_POINTS, max_length=3 * TRACK_POINTS)]


class Example(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    silhouette: Bits | None = None  # a blurred movement has none
    track: Steps | None = None

    def __post_init__(self) -> None:
        if not (self.silhouette or self.track):
            raise ValueError("an example is empty")
        if self.silhouette and int.from_bytes(self.silhouette).bit_count() < MIN_PX:
            raise ValueError("a silhouette shows no hand")
        if self.track and self.track == self.track[:3] * TRACK_POINTS:
            raise ValueError("a track goes nowhere")

    @property
    def kind(self) -> str:
        return "movement" if self.track else "pose"


Taught = dict[str, list[Example]]
