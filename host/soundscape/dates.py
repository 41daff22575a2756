"""The order of day, month and year in a set of logs."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from pulsear.golden.params import require
from pulsear.host import tables
from pulsear.host.soundscape import clock


def _dates_in(path: Path) -> set[str]:
    found = (clock.NUMERIC_DATE.search(line, 0, 80) for line in tables.stream(path))
    return {date[0] for date in found if date and len(date[1]) <= 2}


class Calendar:
    """Tells 03/04 from 04/03 by the user's word, or by the other dates in the logs."""

    def __init__(self, logs: Sequence[Path], order: str | None) -> None:
        require(order in (None, *clock.ORDERS), f"dates are in the order {', '.join(clock.ORDERS)}")
        self.logs, self.order = logs, order

    @cached_property
    def _all_dates(self) -> set[str]:
        return {date for log in self.logs if log.is_file() for date in _dates_in(log)}

    def order_of(self, path: Path, date: str) -> str:
        orders = [self.order] if self.order else clock.orders_of(date)
        require(orders, f"{date!r} is not a date")
        if len(orders) > 1:
            orders = clock.orders_of(date, _dates_in(path)) or orders
        if len(orders) > 1:
            orders = clock.orders_of(date, self._all_dates) or orders
        choices = " or ".join(f"--dates {order}" for order in orders)
        require(len(orders) == 1, f"the date {date!r} is ambiguous: give {choices}")
        return orders[0]
