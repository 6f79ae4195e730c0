"""The scenarios, a module for each subject. Importing a module registers its scenarios."""
from scenarios import (  # noqa: F401
    addresses, connections, conversion, flow_control, malformed, management, messages, outcomes, replies, streams)
from scenarios.registry import SCENARIOS

__all__ = ["SCENARIOS"]
