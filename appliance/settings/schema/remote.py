"""Settings of the page for a phone."""

from typing import Annotated

from msgspec import Struct

from appliance.settings.schema.annotations import about


class Remote(Struct, frozen=True):
    """The page for a phone."""

    enabled: Annotated[
        bool, about("The box serves its page to paired phones. Off, it listens on no port.")
    ] = False
    port: Annotated[int, about("The page's TCP port.", "", 1024, 65535)] = 8440
