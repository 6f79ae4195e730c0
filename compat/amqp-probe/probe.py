"""Black-box differential probe for AMQP 0-9-1 brokers (login guest/guest, vhost /).

Record what a reference broker does, then check another broker against the recording:
    probe.py HOST PORT --record expected.json
    probe.py HOST PORT --check expected.json

A refusal is observed as "SCOPE CODE NAME CLASS.METHOD"; --verbose shows the full reply texts.
"""
import sys
from functools import partial

import recording
from amqp_wire import Probe
from scenarios import SCENARIOS

SCENARIO_TIMEOUT = 12  # seconds
# RabbitMQ quirks that no client relies on. They are recorded but not compared.
WAIVED = {
    "handshake['mechanisms']", "unsupported_protocol_header['not_amqp']", "requeue_order['quorum']",
    "overflow_modes['quorum reject-publish']", "message_priorities['quorum']", "quorum_queue_rules['global_qos']",
    "quorum_queue_rules['delete_if_empty']", "quorum_queue_rules['max_priority']",
    "negotiated_limits['channel_number_above_max']",
    # RabbitMQ's reader drops the socket on these, where Braid first names the client's mistake.
    "malformed_frames['unknown_method']", "malformed_frames['unknown_field_type']",
    "malformed_frames['string_past_its_table']",
}


def main() -> int:
    options = recording.parse_options(__doc__, SCENARIOS, "port")

    def observe(name: str) -> object:
        probe = Probe((options.host, options.port), options.verbose)
        return probe.observe(lambda: SCENARIOS[name](probe, probe.channel()), SCENARIO_TIMEOUT)

    return recording.run(options, observe, partial(recording.differences, is_waived=lambda path, _: path in WAIVED))


if __name__ == "__main__":
    sys.exit(main())
