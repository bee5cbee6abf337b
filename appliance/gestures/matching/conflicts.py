"""Finds the other gestures that a newly taught one would be confused with."""

from collections import Counter

from appliance.gestures.features.examples import Example, Taught
from appliance.gestures.matching.built_in import built_in
from appliance.gestures.matching.recogniser import Gallery
from appliance.settings.schema.gesture_names import folded

SAMPLE = 12
# One player repeats a pose within this distance, and signs that differ by a finger seldom do.
TOO_NEAR = 0.72


def conflicting_names(
    name: str, new: list[Example], taught: Taught, in_use: frozenset[str]
) -> list[str]:
    """Searches the taught gestures, and the built-in ones that are `in_use`."""
    sample = new[:: -(-len(new) // SAMPLE)]
    others = Gallery(
        {other: kept for other, kept in taught.items() if folded(other) != folded(name)}
    )
    nearest = Counter(v.name for v in map(others.classify, sample) if v.distance < TOO_NEAR)
    if wanted := in_use - {folded(known) for known in (name, *taught)}:
        drawn = Gallery(built_in(), drawn=True)
        nearest.update(v.name for v in map(drawn.classify, sample) if v.name in wanted)
    return [other for other, count in nearest.most_common() if other and 2 * count >= len(sample)]
