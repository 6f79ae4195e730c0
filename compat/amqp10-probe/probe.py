"""Black-box differential probe for AMQP 1.0 brokers with RabbitMQ's addresses (login guest/guest, vhost /).

Record what a reference broker does, then check another broker against the recording:
    probe.py HOST AMQP_PORT HTTP_PORT --record expected.json
    probe.py HOST AMQP_PORT HTTP_PORT --check expected.json

A refusal is observed as "SCOPE CONDITION"; --verbose shows the descriptions. A value is observed with its type, as in
"uint:1", and a symbol as ":name". A field that has its default value is left out.
"""
import sys
from functools import partial

import recording
from fixture import Probe
from scenarios import SCENARIOS
from waivers import is_waived

SCENARIO_TIMEOUT = 40  # Seconds. RabbitMQ takes three to refuse a login.


def main() -> int:
    options = recording.parse_options(__doc__, SCENARIOS, "amqp_port", "http_port")

    def observe(name: str) -> object:
        probe = Probe((options.host, options.amqp_port), options.http_port, options.verbose)
        return probe.observe(lambda: SCENARIOS[name](probe, probe.session()), SCENARIO_TIMEOUT)

    return recording.run(options, observe, partial(recording.differences, is_waived=is_waived))


if __name__ == "__main__":
    sys.exit(main())
