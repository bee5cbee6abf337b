"""The audio process's work without a sound card, for measuring its cost."""

from collections.abc import Iterable

from appliance.instrument.motion import Motion
from appliance.settings.schema import Settings
from appliance.sound.renderer import Renderer


def render_periods(motions: Iterable[Motion], settings: Settings, delay_s: float) -> int:
    """Render from the first motion to the last, one period at a time. Returns the count."""
    rate_hz, period_frames = settings.sound.rate_hz, settings.sound.period_frames
    renderer, periods, now_s = Renderer(settings, rate_hz, stereo=True), 0, None
    for motion in motions:
        now_s = motion.time_s if now_s is None else now_s
        while now_s < motion.time_s:
            renderer.render(now_s, now_s + delay_s, period_frames)
            periods, now_s = periods + 1, now_s + period_frames / rate_hz
        renderer.accept(motion, now_s)
    return periods
