"""Which settings a device is opened with. The others change while it plays."""

from msgspec.structs import replace

from appliance.settings import Settings


def with_camera_of(settings: Settings, other: Settings) -> Settings:
    camera = replace(other.camera, mirror=settings.camera.mirror)
    vision = replace(other.vision, network_hz=settings.vision.network_hz)
    return replace(settings, camera=camera, vision=vision)


def with_card_of(settings: Settings, other: Settings) -> Settings:
    return replace(settings, sound=replace(other.sound, ceiling_db=settings.sound.ceiling_db))
