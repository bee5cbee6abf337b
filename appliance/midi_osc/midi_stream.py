"""Readings become MIDI messages, for a live port and for a file alike."""

import math

from appliance.errors import ThereminError
from appliance.instrument.tuning import EDGE_CENTS, PitchRange
from appliance.midi_osc import midi_bytes as wire
from appliance.midi_osc.articulation import Articulation
from appliance.midi_osc.sampler import STEP_S, ControlReading
from appliance.settings.schema import Settings

A4_NOTE = 69
BYTES_PER_S = 2800  # a DIN cable carries 3125; the rest is room for bursts
# With more than this still on the cable, readings are passed over and one-off messages refused.
READING_BACKLOG_BYTES, ONE_OFF_BACKLOG_BYTES = 9, 140
PHRASE_GAP_S = 1.0
ONE_OFF_NOTE_S = 0.25


class MidiStream:
    """Remembers what receivers have been told. Each method returns messages to send, in order."""

    def __init__(self, settings: Settings) -> None:
        self._midi, self._range = settings.midi, PitchRange(settings.tuning)
        self._articulation = Articulation()
        self._note: int | None = None
        self._note_on = b""
        self._held: dict[str, list[bytes]] = {}  # what receivers were last told of each control
        self._one_off_ends_s: dict[bytes, float] = {}
        self._now_s = self._sounded_s = -math.inf
        self._backlog_bytes = 0.0

    def setup(self) -> list[bytes]:
        midi = self._midi
        messages = wire.announcement(midi) if midi.mode == "notes" else []
        if midi.program:
            messages.insert(0, wire.message(wire.PROGRAM, midi.channel, midi.program - 1))
        return self._counted(messages)

    def resync(self) -> list[bytes]:
        """The messages that bring a receiver in any state up to date."""
        present = [message for held in self._held.values() for message in held]
        if self._note is not None:
            present.append(self._note_on)
        return self._counted(wire.all_notes_off()) + self.setup() + self._counted(present)

    def configure(self, settings: Settings) -> list[bytes]:
        self._range = PitchRange(settings.tuning)
        if settings.midi == self._midi:
            return []
        messages = self.shutdown()
        self._midi = settings.midi
        return messages + self.setup()

    def follow(self, reading: ControlReading) -> list[bytes]:
        step_s, self._now_s = reading.time_s - self._now_s, reading.time_s
        self._backlog_bytes = max(self._backlog_bytes - step_s * BYTES_PER_S, 0)
        # General MIDI receivers square their volume controllers.
        level = math.sqrt(reading.volume)
        self._articulation.follow(level, min(step_s, STEP_S))
        messages = self._end_one_offs(self._now_s)
        if self._articulation.velocity is None:
            messages += self._end_note()
        if self._backlog_bytes <= READING_BACKLOG_BYTES:
            messages += self._set_volume(level)
            if reading.pitch_cents is not None:
                play = self._play if self._midi.mode == "notes" else self._set_pitch_controller
                messages += play(reading.pitch_cents)
        return self._counted(messages)

    def one_off(self, data: bytes) -> list[bytes]:
        """Passes on a gesture's message, and schedules the end of any note that it starts."""
        messages = wire.split(data)
        if self._backlog_bytes > ONE_OFF_BACKLOG_BYTES:
            raise ThereminError("A MIDI message was dropped: the cable is full. Send fewer.")
        for status, *values in messages:
            if status & 0xF0 == wire.NOTE_ON and values[1]:
                end = wire.note_off(status - wire.NOTE_ON + 1, values[0])
                self._one_off_ends_s[end] = self._now_s + ONE_OFF_NOTE_S
        return self._counted(messages)

    def end_notes(self) -> list[bytes]:
        """Ends every note. If the hands play on, the next reading starts a new one."""
        return self._counted(self._end_note() + self._end_one_offs(math.inf))

    def shutdown(self) -> list[bytes]:
        """Ends the notes. The volume stays at 0, or the last note's release would be loud."""
        ended, messages = self.end_notes(), self._set_volume(0)
        if self._midi.mode == "notes":
            channel = self._midi.channel
            messages += [wire.bend(channel, 0), wire.message(wire.CONTROL, channel, wire.LEGATO, 0)]
        self._held.clear()
        return ended + self._counted(messages)

    def _play(self, pitch_cents: float) -> list[bytes]:
        midi, velocity, old = self._midi, self._articulation.velocity, self._note
        if velocity is None:
            return []
        # A DIN cable gives no sign of a synthesizer being switched on, so each phrase repeats this.
        rested = old is None and self._now_s - self._sounded_s > PHRASE_GAP_S
        messages = wire.announcement(midi) if rested else []
        self._sounded_s = self._now_s
        pitch = min(max(A4_NOTE + pitch_cents / 100, 0), 127)
        note = round(pitch) if old is None or abs(pitch - old) > midi.bend_range else old
        if old is None:
            self._held.pop("bend", None)
        messages += self._set("bend", [wire.bend(midi.channel, (pitch - note) / midi.bend_range)])
        if note != old:
            # The new note before the old one's end is what a synthesizer takes for legato.
            self._note_on = wire.message(wire.NOTE_ON, midi.channel, note, velocity)
            messages += [self._note_on, *self._end_note()]
            self._note = note
        return messages

    def _set_pitch_controller(self, pitch_cents: float) -> list[bytes]:
        low, high = self._range.pitches_cents([-EDGE_CENTS, EDGE_CENTS])
        share = (pitch_cents - low) / max(high - low, 1)  # an octave shift can flatten the field
        return self._set("pitch", wire.controller(self._midi, self._midi.pitch_controller, share))

    def _set_volume(self, level: float) -> list[bytes]:
        return self._set("volume", wire.controller(self._midi, self._midi.volume_controller, level))

    def _set(self, control: str, messages: list[bytes]) -> list[bytes]:
        changed = self._held.get(control) != messages
        self._held[control] = messages
        return list(messages) if changed else []

    def _end_note(self) -> list[bytes]:
        note, self._note = self._note, None
        return [] if note is None else [wire.note_off(self._midi.channel, note)]

    def _end_one_offs(self, until_s: float) -> list[bytes]:
        due = [end for end, end_s in self._one_off_ends_s.items() if end_s <= until_s]
        for end in due:
            del self._one_off_ends_s[end]
        return due

    def _counted(self, messages: list[bytes]) -> list[bytes]:
        self._backlog_bytes += sum(map(len, messages))
        return messages
