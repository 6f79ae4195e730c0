"""The table of scenarios."""
from collections.abc import Callable

from client import Session
from fixture import QUEUE_TYPES, Probe

Scenario = Callable[[Probe, Session], object]
SCENARIOS: dict[str, Scenario] = {}


def scenario(function: Scenario) -> Scenario:
    """Registers a function that is given a session and returns what it saw, in a form that JSON can hold."""
    SCENARIOS[function.__name__] = function
    return function


def for_each_queue_type(function: Callable[[Probe, Session, str], object]) -> None:
    """Registers a scenario for classic queues and one for quorum queues. The function is also given the type."""
    def on(kind: str) -> Scenario:
        return lambda probe, session: function(probe, session, kind)
    for kind in QUEUE_TYPES:
        SCENARIOS[f"{function.__name__}_{kind}"] = on(kind)
