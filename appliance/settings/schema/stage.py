"""Settings of a performance."""

from typing import Annotated, Literal

from msgspec import Struct

from appliance.settings.schema.annotations import about


class Performance(Struct, frozen=True):
    """The set list and the takes. A preset cannot change these."""

    set_list: Annotated[
        tuple[str, ...],
        about(
            "The presets of the songs, in order. One may come twice. Next, previous and song "
            "numbers follow it, or all the presets while it is empty."
        ),
    ] = ()
    announce: Annotated[
        Literal["earpiece", "always", "never"],
        about(
            "When tones count out the number of a new song. With earpiece they do so only while "
            "tuning.preview is on, so that the audience hears none."
        ),
    ] = "earpiece"
    film_takes: Annotated[
        bool, about("Keep the camera's picture too, in takes that the instrument makes itself.")
    ] = False
