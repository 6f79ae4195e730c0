"""The scenarios, a module for each subject. Importing a module registers its scenarios."""
from scenarios import access, clients, nodes, tenants, tools, topology  # noqa: F401
from scenarios.registry import SCENARIOS, Scenario

__all__ = ["SCENARIOS", "Scenario"]
