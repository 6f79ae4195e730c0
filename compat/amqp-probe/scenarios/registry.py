"""The table of scenarios."""
from collections.abc import Callable

from amqp_wire import Channel, Probe

Scenario = Callable[[Probe, Channel], object]
SCENARIOS: dict[str, Scenario] = {}


def scenario(function: Scenario) -> Scenario:
    """Registers a function that is given an open channel and returns what it saw, in a form that JSON can hold."""
    SCENARIOS[function.__name__] = function
    return function
