"""Keeps the last working device in use when the settings name one that will not open."""

from collections.abc import Callable

from appliance.service.supervisor.worker_monitor import WorkerMonitor
from appliance.settings.schema import Settings


class DeviceFallback:
    """Alternates between the wanted device and the last good one, until one of them works."""

    def __init__(
        self, with_device_of: Callable[[Settings, Settings], Settings], last_good: Settings | None
    ) -> None:
        self._with_device_of, self.last_good = with_device_of, last_good
        self.problem: str | None = None  # why the wanted one is not in use
        self.working = False

    @property
    def trying(self) -> bool:
        return self.problem is not None and not self.working

    def applied(self, wanted: Settings) -> Settings:
        fallback = self.last_good if self.problem else None
        return self._with_device_of(wanted, fallback) if fallback else wanted

    def follow(self, monitor: WorkerMonitor, wanted: Settings) -> None:
        """Notes whether the device works. Reports about earlier orders are ignored."""
        orders, report = monitor.orders, monitor.report
        self.working = bool(orders and report and report.devices == orders.devices)
        if orders and self.working:
            self.last_good = self._with_device_of(Settings(), orders.settings)
        elif orders and monitor.fault and monitor.failed_devices == orders.devices:
            self.failed(wanted, monitor.fault)

    def failed(self, wanted: Settings, message: str) -> None:
        other = self.last_good and self._with_device_of(wanted, self.last_good) != wanted
        hint = "The one before is in use until the settings are saved again."
        self.problem = f"{message} {hint}" if other and not self.problem else None
