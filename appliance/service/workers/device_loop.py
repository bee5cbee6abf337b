"""The outer loop of a worker: open the ordered device, use it, and reopen it when needed."""

import logging
import time
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from appliance.errors import ThereminError
from appliance.service.ipc.channel import Channel
from appliance.service.ipc.messages import AudioOrders, DeviceFailure, DeviceOpening, VisionOrders
from appliance.service.log import log_cause
from appliance.system.signals import StopFlag

Orders = TypeVar("Orders", AudioOrders, VisionOrders)

# Trying again here is far quicker than starting a process. But libcamera and ALSA's plugins keep
# what they once found, so a fresh process takes over now and then.
RETRY_S, MAX_TRIES = 0.5, 60
log = logging.getLogger(__name__)


class DeviceLoop(Generic[Orders]):
    """Holds a worker's newest orders, and knows when they call for another device."""

    def __init__(
        self, stop: StopFlag, reports: Channel[Any], orders: Channel[Orders], first: Orders
    ) -> None:
        self.orders: Orders = first
        self._stop, self._reports = stop, reports
        self._channel: Channel[Orders] = orders
        self.devices = first.devices  # those that are open
        self._changed = self._worked = False

    @property
    def over(self) -> bool:
        """Whether to close the device."""
        return self._stop.wanted or self._changed

    def poll_orders(self) -> bool:
        """Takes the newest orders, and returns whether there were any."""
        if orders := self._channel.newest():
            self.orders, self._changed = orders, orders.devices != self.devices
        return orders is not None

    def report(self, report: object) -> None:
        self._worked = True
        self._reports.send(report)

    def run(self, work: Callable[[], None]) -> None:
        """`work` opens the device and uses it until `over`, or until its recording ends."""
        tries = 0
        while not self._stop.wanted:
            self.poll_orders()
            self.devices, self._changed, self._worked = self.orders.devices, False, False
            log.debug("Opening a device, try %d, with %s", tries + 1, self.devices)
            self._reports.send(DeviceOpening())
            try:
                work()
                if not self.over:
                    return
            except ThereminError as error:
                tries += 1
                if self._worked or tries == MAX_TRIES:
                    raise
                log_cause(error)
                self._reports.send(DeviceFailure(self.devices, str(error)))
                time.sleep(RETRY_S)
