"""What the pages leave unsaid. Each key is a pattern for the start of a command, and must be in use.

A command that no key matches is run against a broker with the default settings, and must succeed.
"""

# Commands that are not run, and why.
EXCLUDED = {
    r"mvn (clean )?verify|\.ci/run|compat/(run|lint)": "CI itself runs it",
    r"mvn spotless:apply": "mvn verify runs the same formatter",
    r"mvn .*SimulationTest test($| +(#|-Dsimulation\.seeds))": "mvn verify runs these seeds, and more take minutes",
    r"mvn .*-Dkept\.write=true": "it rewrites the test data that the repository keeps",
    r"bench/run|compat/cluster/full": "it runs for many minutes",
    r"sudo(edit)? ": "it needs root and systemd; the adoption suite runs what the package holds",
    r"(.* && )?docker ": "it needs Docker",
    r"helm install|kubectl ": "it needs Kubernetes; the deploy suite runs what the chart renders",
    r"(?s).*10\.0\.0\.\d": "it needs several machines",
    r"braid perf amqp://USER@HOST": "it needs another machine",
    r"rabbitmqctl ": "it needs RabbitMQ",
    r"tclsh tests/": "it needs a checkout of Redis",
}

# These may download, and use no fixed port. They run first, in this order, in the clone itself and with the network.
BUILDS = [r"mvn install", r"mvn (?!install)", r"examples/run "]

# Commands that run a broker until they are interrupted, and what they print once it is up.
SERVERS = {
    r".*braid serve": "Braid is ready",
    r"bin/braid demo": "Ctrl-C",
    r"examples/cluster": "The cluster is ready",
}

# A server lasts to the end of its block, but for these, which the rest of their page talks to.
KEPT_SERVERS = [r"examples/cluster"]

# Commands that run until they are interrupted: what they must print, and a command that gives them cause to.
WATCHERS = {
    r"braid tail topic:clicks": ("a click", "braid publish topic:clicks 'a click' --key checkout"),
}

# Commands that need no broker to be running.
OFFLINE = [r"bin/braid check|braid set-password|tar |openssl "]

HTTP = "curl -s -u guest:guest -X PUT http://127.0.0.1:15672/api"
NSQ = "curl -s -X POST 'http://127.0.0.1:4151"
ADD_GROUP = "mqadmin updateSubGroup -n 127.0.0.1:9876 -c DefaultCluster -g billing"
RESET_GROUP = "mqadmin resetOffsetByTime -n 127.0.0.1:9876 -g billing -s 0"

# What the reader is taken to have already, made just before the command that needs it.
GIVEN = {
    r"braid link add exchange:events": f"{HTTP}/exchanges/%2F/events -d '{{\"type\": \"topic\"}}'",
    r"curl .*/peek/": f"{HTTP}/queues/%2F/orders.dead -d '{{\"durable\": true}}'",
    r"braid import definitions.json$": "braid export definitions.json",
    r"braid publish .*orders.jsonl": "printf '{\"id\": %d}\\n' 8 9 >orders.jsonl",
    r"braid redrive topic:%DLQ%billing": f"{ADD_GROUP} && braid topic create %DLQ%billing",
    r"braid replay channel:clicks/archive": f"{NSQ}/channel/create?topic=clicks&channel=archive'",
    r"braid topic spread": f"braid publish topic:clicks hit --header customer=7 && {RESET_GROUP} -t clicks",
    r"mqadmin consumerProgress": f"{ADD_GROUP} && {RESET_GROUP} -t orders",
    r"tar -xzf": "mkdir braid-data",
    r"bin/braid check braid-data +#": (
        "braid serve >log & until grep -q 'Braid is ready' log; do kill -0 $! || exit; sleep 0.1; done; kill $!; wait"
    ),
    r"bin/braid serve --tls-cert chain.pem --tls-key key.pem +#": (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
        " -keyout key.pem -out chain.pem && cp chain.pem clients.pem"
    ),
}
