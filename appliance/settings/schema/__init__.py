"""Every setting, declared once. Checks, messages, the sample file and the docs come from it."""

from msgspec import Struct

from appliance.settings.schema.camera import Camera
from appliance.settings.schema.field import Pitch, Volume
from appliance.settings.schema.gestures import Gestures
from appliance.settings.schema.midi_in import MidiIn
from appliance.settings.schema.music import Effects, Tuning, Voice
from appliance.settings.schema.outputs import Midi, Osc
from appliance.settings.schema.panel import Panel
from appliance.settings.schema.practice import Backing, Looper, Practice
from appliance.settings.schema.remote import Remote
from appliance.settings.schema.sound import Sound
from appliance.settings.schema.stage import Performance
from appliance.settings.schema.vision import Vision


class Settings(Struct, frozen=True):
    tuning: Tuning = Tuning()
    voice: Voice = Voice()
    effects: Effects = Effects()
    practice: Practice = Practice()
    backing: Backing = Backing()
    looper: Looper = Looper()
    sound: Sound = Sound()
    camera: Camera = Camera()
    vision: Vision = Vision()
    pitch: Pitch = Pitch()
    volume: Volume = Volume()
    midi: Midi = Midi()
    midi_in: MidiIn = MidiIn()
    osc: Osc = Osc()
    panel: Panel = Panel()
    gestures: Gestures = Gestures()
    stage: Performance = Performance()
    remote: Remote = Remote()
