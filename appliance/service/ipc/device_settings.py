"""Which settings a device is opened with, and which a process needs."""

from msgspec.structs import replace

from appliance.settings.schema import Settings


def with_camera_of(settings: Settings, other: Settings) -> Settings:
    camera = replace(other.camera, mirror=settings.camera.mirror)
    vision = replace(other.vision, network_hz=settings.vision.network_hz)
    return replace(settings, camera=camera, vision=vision)


def with_card_of(settings: Settings, other: Settings) -> Settings:
    return replace(settings, sound=replace(other.sound, ceiling_db=settings.sound.ceiling_db))


def without_gestures(settings: Settings) -> Settings:
    """Their actions may be far larger than all the rest, and take that much longer to unpack."""
    return replace(settings, gestures=Settings().gestures)
