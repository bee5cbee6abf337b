"""Tells systemd that the service is ready and alive, as sd_notify(3) describes."""

import os
import socket
from contextlib import suppress


class Notifier:
    """Sends to systemd's notification socket. Outside systemd it does nothing."""

    def __init__(self) -> None:
        # The variable is removed so that children do not inherit it: only the main process may
        # notify.
        address = os.environ.pop("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address

    def tell(self, *lines: str) -> None:
        if self._address:
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender, suppress(OSError):
                text = "\n".join(" ".join(line.split()) for line in lines)
                sender.sendto(text.encode(errors="replace"), socket.MSG_DONTWAIT, self._address)
