"""The scenarios, a module for each subject. Importing a module registers its scenarios."""
from scenarios import (  # noqa: F401
    connections, consuming, content, dead_letters, declaring, queue_types, routing, transactions)
from scenarios.registry import SCENARIOS, Scenario

__all__ = ["SCENARIOS", "Scenario"]
