"""The volume hand's sideways place, through the real tracker."""

import pytest

from tests.support.stage import Hand, Performance
from tools.bench.tones import settings_with, spectrum


def test_a_real_hand_steers_by_its_place_and_not_by_its_height():
    def aside(hand):
        """Its place, and the share of the sound's power that is in high overtones."""
        settings = settings_with({"voice.name": "saw", "voice.sideways": "brightness"})
        played = Performance(lambda _: (hand, Hand(0.7)), 0.6, fps=30, settings=settings)
        hz, power = spectrum(played.samples[-4800:].astype(float), 48000)
        return played.hands[-1].volume.aside_sizes, power[hz > 3000].sum() / power.sum()

    inner, outer, lowered = map(aside, (Hand(0.36, 0.2), Hand(0.22, 0.2), Hand(0.178, 0.23)))
    assert outer[1] > 10 * inner[1]
    assert lowered[0] == pytest.approx(outer[0], rel=0.07)
