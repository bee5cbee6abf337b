"""An edit that names a device which will not open must not silence the box."""

from collections.abc import Callable

from appliance.service.supervisor.worker_monitor import Keeper
from appliance.settings.schema import Settings


class Fallback:
    """Goes back and forth between the wanted device and the last that worked, until one does."""

    def __init__(
        self, with_device_of: Callable[[Settings, Settings], Settings], proven: Settings | None
    ) -> None:
        self._with_device_of, self.proven = with_device_of, proven
        self.problem: str | None = None  # why the wanted one is not in use
        self.working = False

    @property
    def trying(self) -> bool:
        return self.problem is not None and not self.working

    def applied(self, wanted: Settings) -> Settings:
        return self._with_device_of(wanted, self.proven) if self.problem and self.proven else wanted

    def follow(self, keeper: Keeper, wanted: Settings) -> None:
        """News of orders that have since been replaced is passed over."""
        orders, report = keeper.orders, keeper.report
        self.working = bool(orders and report and report.devices == orders.devices)
        if orders and self.working:
            self.proven = self._with_device_of(Settings(), orders.settings)
        elif orders and keeper.fault and keeper.failed_devices == orders.devices:
            self.failed(wanted, keeper.fault)

    def failed(self, wanted: Settings, words: str) -> None:
        other = self.proven and self._with_device_of(wanted, self.proven) != wanted
        cure = "The one before is in use until the settings are saved again."
        self.problem = f"{words} {cure}" if other and not self.problem else None
