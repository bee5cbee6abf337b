"""Settings of the network."""

from typing import Annotated

from msgspec import Struct

from appliance.settings.schema.annotations import about


class Vision(Struct, frozen=True):
    """How hands are found."""

    model: Annotated[
        str, about("Path of an int8 TFLite model that finds hands. Empty means the shipped one.")
    ] = ""
    coral_model: Annotated[
        str,
        about(
            "That model as compiled for a Coral by `tools.convert.edgetpu`. A relative path starts "
            "in the settings folder. Empty means that a Coral is never used."
        ),
    ] = "hands_edgetpu.tflite"
    network_hz: Annotated[
        float,
        about(
            "How often the whole frame may be searched for hands. It takes a quarter of this while "
            "two are tracked. Tracked hands are measured on every frame.",
            "Hz",
            2,
            60,
        ),
    ] = 12.0
