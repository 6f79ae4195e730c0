"""What links attach to, and where their messages go."""
from urllib.parse import quote

from pika.spec import Exchange, Queue

from amqp_wire import poll
from client import SETTLED, UNSETTLED, Link, Session
from codec import composite, message, shown
from fixture import Probe, address_of, outcome
from scenarios.registry import scenario

ATTACH = ("role", "snd_settle_mode", "rcv_settle_mode", "source", "target", "initial_delivery_count",
          "max_message_size", "offered_capabilities", "properties")


@scenario
def attach_replies(p: Probe, s: Session) -> object:
    classic, quorum, stream = (p.queue(kind, queue_type=kind) for kind in ("classic", "quorum", "stream"))
    links = {"sender": s.sender(classic), "settled_sender": s.sender(classic, snd_settle_mode=SETTLED),
             "anonymous_sender": s.sender(None, snd_settle_mode=UNSETTLED), "classic": s.receiver(classic),
             "quorum": s.receiver(quorum, snd_settle_mode=SETTLED), "stream": s.receiver(stream),
             "two_outcomes": s.receiver(None, source=composite(
                 "source", address=classic, outcomes=["amqp:accepted:list", "amqp:rejected:list"]))}
    return {name: link.attached.pick(*ATTACH) for name, link in links.items()}


@scenario
def refused_attach_frames(p: Probe, s: Session) -> object:
    missing = address_of(p.name("none"))
    outcome(lambda: s.sender(missing))
    outcome(lambda: s.receiver(missing))
    return [[link.attached.pick("role", "source", "target"), link.detached.pick("closed"),
             link.detached.error.description] for link in s.links]


@scenario
def targets(p: Probe, s: Session) -> object:
    exchange = p.old.exchange()
    for key in ("k", "", "a/b c"):
        p.old.bind(p.old.queue(), exchange, key)
    addresses = {"queue": p.queue(), "with_key": f"/exchanges/{exchange}/k", "without_key": f"/exchanges/{exchange}",
                 "empty_key": f"/exchanges/{exchange}/", "escaped_key": f"/exchanges/{exchange}/a%2Fb%20c"}
    receiver = s.receiver(p.queue(), 10)
    seen: dict[str, object] = {
        name: [s.sender(address).send(properties={"subject": "unused"}), receiver.next().annotations]
        for name, address in addresses.items()}
    seen["unroutable"] = s.sender(f"/exchanges/{exchange}/other").send()
    return seen


@scenario
def escaped_names(p: Probe, s: Session) -> object:
    queue = p.old.queue("é /+%")
    address = address_of(queue)
    return {"escaped": [s.sender(address).send(), s.receiver(address, 1).next().body],
            "plus_is_no_space": p.tried(lambda s: s.sender(address.replace("%2B", "+")).send()),
            "lower_case": p.tried(lambda s: s.sender(address.replace("%2F", "%2f")).send()),
            "bare_slash": p.tried(lambda s: s.sender(address.replace("%2F", "/")).send())}


@scenario
def bad_targets(p: Probe, s: Session) -> object:
    none = p.name("none")
    addresses = {"missing_queue": f"/queues/{none}", "missing_exchange": f"/exchanges/{none}/k", "no_queue": "/queues/",
                 "default_exchange": "/exchanges//k", "amq_default": "/exchanges/amq.default/k",
                 "too_many_segments": "/exchanges/amq.direct/a/b", "bad_escape": "/queues/%zz",
                 "internal_exchange": "/exchanges/" + p.old.exchange(internal=True), "unknown_prefix": "/nothing/here"}
    return {name: p.tried(lambda s: s.sender(address)) for name, address in addresses.items()}


@scenario
def bad_sources(p: Probe, s: Session) -> object:
    addresses = {"missing_queue": address_of(p.name("none")), "no_address": None, "no_queue": "/queues/",
                 "exchange": "/exchanges/amq.direct/k", "bad_escape": "/queues/%zz",
                 "exclusive_to_another": p.queue(exclusive=True)}
    return {name: p.tried(lambda s: s.receiver(address)) for name, address in addresses.items()}


@scenario
def unsupported_links(p: Probe, s: Session) -> object:
    queue = p.queue()
    return p.each_tried(
        transactions=lambda s: s.sender(None, composite("coordinator", capabilities=["amqp:local-transactions"])),
        settling_second=lambda s: s.receiver(queue, rcv_settle_mode=1),
        recovery=lambda s: s.sender(queue, unsettled={b"tag": None}),
        unknown_outcome=lambda s: s.receiver(None, source=composite("source", address=queue, outcomes=["x:y:list"])),
        dynamic_source=lambda s: s.receiver(None, source=composite("source", dynamic=True)),
        dynamic_target=lambda s: s.sender(None, composite("target", dynamic=True)))


@scenario
def anonymous_sender(p: Probe, s: Session) -> object:
    queue, exchange, none = p.queue(), p.old.exchange(), p.name("none")
    p.old.bind(p.name("q"), exchange, "k")
    sender = s.sender(None)
    addresses = {"queue": queue, "exchange": f"/exchanges/{exchange}/k", "unroutable": f"/exchanges/{exchange}/other",
                 "missing_queue": f"/queues/{none}", "missing_exchange": f"/exchanges/{none}", "bad": "nowhere",
                 "absent": None, "afterwards": queue}
    seen: dict[str, object] = {name: sender.send(name, properties={"to": to}) for name, to in addresses.items()}
    seen["arrived"] = s.receiver(queue, 10).bodies(3)
    sender.post(message(properties={"to": f"/exchanges/{none}"}), settled=True)
    seen["settled_and_missing"] = [outcome(sender.await_refusal), shown(sender.detached.error.info)]
    internal = "/exchanges/" + p.old.exchange(name="internal", internal=True)
    seen["internal"] = p.tried(lambda s: s.sender(None).send(properties={"to": internal}))
    return seen


@scenario
def routing(p: Probe, s: Session) -> object:
    headers, direct = p.old.exchange("headers", "headers"), p.old.exchange()
    p.old.bind(p.old.queue(), headers, arguments={"x-match": "all", "colour": "red", "size": 2})
    p.old.bind(p.old.queue("copy"), direct, "copy")
    by_headers, by_key = s.sender(f"/exchanges/{headers}"), s.sender(f"/exchanges/{direct}/k")
    return {"headers_match": by_headers.send(application={"colour": "red", "size": 2}),
            "headers_differ": by_headers.send(application={"colour": "blue", "size": 2}),
            "cc": [by_key.send(annotations={"x-cc": ["copy"]}), s.receiver(p.queue("copy"), 1).next().annotations],
            "bad_cc": [by_key.send(annotations={"x-cc": "copy"}), outcome(by_key.await_refusal)]}


@scenario
def deleted_under_a_link(p: Probe, s: Session) -> object:
    exchange, queue = p.old.exchange(), p.queue()
    to_exchange, to_queue, receiver = s.sender(f"/exchanges/{exchange}"), s.sender(queue), s.receiver(queue, 1)
    to_queue.send()
    receiver.next()
    p.old.call(Queue.Delete(0, p.name("q")))
    p.old.call(Exchange.Delete(0, exchange))
    return {"receiver": outcome(receiver.await_refusal), "queue_sender": outcome(to_queue.await_refusal),
            "exchange_sender": [to_exchange.send(), outcome(to_exchange.await_refusal)]}


@scenario
def temporary_queues(p: Probe, s: Session) -> object:
    def life(link: Link, terminus: str) -> object:
        node = getattr(link.attached, terminus)
        address = node.fields.pop("address")
        seen = {"terminus": shown(node), "prefix": address[:len("/queues/amq.dyn")],
                "sent_by_another": p.tried(lambda s: s.sender(address).send()),
                "read_by_another": p.tried(lambda s: s.receiver(address))}
        link.detach()
        gone = "link amqp:not-found"
        return {**seen, "after_detach": poll(lambda: str(p.tried(lambda s: s.sender(address))), gone)}
    wanted = {"dynamic": True, "capabilities": ["temporary-queue"]}
    return {"source": life(s.receiver(None, source=composite("source", **wanted)), "source"),
            "target": life(s.sender(None, composite("target", **wanted)), "target")}


@scenario
def first_version_addresses(p: Probe, s: Session) -> object:
    """RabbitMQ 3's addresses, which 4.2 still takes by default."""
    def carried(target: str, source: str, subject: str | None = None) -> object:
        def action(s: Session) -> object:
            receiver = s.receiver(source, 1)
            receiver.session.sync()
            return [s.sender(target).send(properties={"subject": subject}), receiver.next().annotations]
        return p.tried(action)
    exchange, key = p.old.exchange(), p.name("key")
    bare, made, by_subject = (p.name(name, Queue) for name in ("bare", "made", "by-subject"))
    existing = quote(p.old.queue("existing"))
    return {"bare_name": carried(bare, bare), "queue": carried(f"/queue/{made}", f"/queue/{made}"),
            "queue_by_subject": carried("/queue", f"/queue/{by_subject}", by_subject),
            "amq_queue": carried(f"/amq/queue/{existing}", f"/amq/queue/{existing}"),
            "missing_amq_queue": p.tried(lambda s: s.sender("/amq/queue/" + p.name("none"))),
            "exchange": carried(f"/exchange/{exchange}/a", f"/exchange/{exchange}/a"),
            "exchange_by_subject": carried(f"/exchange/{exchange}", f"/exchange/{exchange}/b", "b"),
            "topic": carried(f"/topic/{key}.a", f"/topic/{key}.*")}
