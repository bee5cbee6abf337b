"""What a sound device granted, which may differ in every field from what was asked."""

from typing import NamedTuple


class SoundMode(NamedTuple):
    device: str
    rate_hz: int
    channels: int
    format_name: str
    period_frames: int
    buffer_frames: int
    card_number: int  # negative where a sound server or another plugin stands in for a card

    @property
    def period_s(self) -> float:
        return self.period_frames / self.rate_hz

    @property
    def buffer_s(self) -> float:
        return self.buffer_frames / self.rate_hz

    def __str__(self) -> str:
        return (
            f"{self.device}, {self.rate_hz} Hz, {self.format_name} x {self.channels}, "
            f"period {self.period_frames}, buffer {self.buffer_frames}"
        )
