"""The table of scenarios."""
from collections.abc import Callable

from management_api import Probe

Scenario = Callable[[Probe], object]
SCENARIOS: dict[str, Scenario] = {}


def scenario(function: Scenario) -> Scenario:
    """Registers a function that is given a new vhost and returns what it saw, in a form that JSON can hold."""
    SCENARIOS[function.__name__] = function
    return function
