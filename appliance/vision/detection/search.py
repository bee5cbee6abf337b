"""Find hands: the whole-frame network proposes them, and the hand-crop network checks each."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from appliance.vision.detection.network import Logits
from appliance.vision.detection.silhouettes import Silhouette, mask_of, silhouettes
from appliance.vision.frame import Picture
from appliance.vision.layout import Points
from appliance.vision.measurement.crops import Backdrop
from appliance.vision.measurement.measurer import Measurement, Measurer
from appliance.vision.measurement.room import remembered

Finder = Callable[[Picture], Logits]

USUAL_SIZE_PER_ROOT_AREA = 1.15  # 1 for an open hand, and 1.3 for a fist
# The hand-crop network must be this sure to start a hand, by how sure the other network is.
SURE_START_LOGIT, UNSURE_START_LOGIT = -1.0, 3.0
MOST_PROPOSALS = 6


class Search(NamedTuple):
    """What one run of the whole-frame network gives."""

    proposals: list[Silhouette]
    room: Picture


def search(finder: Finder, bgr: Picture, room: Picture | None, tracked: Sequence[Points]) -> Search:
    logits = finder(bgr)
    found = silhouettes(logits, bgr.shape[1], bgr.shape[0])
    found.sort(key=lambda hand: (hand.sure, hand.logits.size), reverse=True)
    return Search(found[:MOST_PROPOSALS], remembered(room, bgr, logits.hand, found, tracked))


def confirmed(
    proposal: Silhouette, measurer: Measurer, bgr: Picture, room: Backdrop | None
) -> Measurement | None:
    """The proposed hand, measured, unless it turns out to be none."""
    size_px = USUAL_SIZE_PER_ROOT_AREA * proposal.root_area_px
    hand = measurer.centred(bgr, room, proposal.centre, size_px, outward=0)
    least_logit = SURE_START_LOGIT if proposal.sure else UNSURE_START_LOGIT
    return hand if hand.presence_logit > least_logit else None


def hands_in(finder: Finder, bgr: Picture) -> list[Silhouette]:
    """The hands of a picture that stands alone. In play an unsure one counts too, once it moves."""
    return [hand for hand in silhouettes(finder(bgr), bgr.shape[1], bgr.shape[0]) if hand.sure]


def hand_mask(finder: Finder, bgr: Picture) -> Picture:
    """255 on each of those hands, at the picture's size."""
    return mask_of(hands_in(finder, bgr), bgr.shape[1], bgr.shape[0])
