"""The volume hand's height becomes an amplitude."""

# Below this height the level drops steeply, so that staccato has clean gaps.
KNEE = 0.1


def amplitude(height: float, curve: float) -> float:
    """Returns 0 to 1. `curve` is the setting `voice.volume_curve`."""
    if height >= KNEE:
        return height**curve if height < 1 else 1.0
    return height**curve * (height / KNEE) ** 3 if height > 0 else 0.0
