"""Direct reply-to, within AMQP 1.0 and with AMQP 0-9-1."""
from typing import Any
from urllib.parse import unquote

from amqp_wire import REPLY_TO, poll
from client import SETTLED, UNSETTLED, Receiver, Session
from codec import composite, shown
from fixture import Probe, address_of
from scenarios.management import Management
from scenarios.registry import scenario


def reply_link(s: Session, mode: int = SETTLED, **fields: Any) -> Receiver:
    return s.receiver(None, snd_settle_mode=mode, source=composite("source", **{
        "dynamic": True, "expiry_policy": "link-detach", "capabilities": ["rabbitmq:volatile-queue"], **fields}))


@scenario
def direct_reply(p: Probe, s: Session) -> object:
    replies, responder = reply_link(s), p.session()
    replies.answer(10, echo=True)
    address = replies.attached.source.fields.pop("address")
    sent = [responder.sender(address).send("attached", properties={"correlation_id": "c"}),
            responder.sender(None).send("anonymous", properties={"to": address})]
    return {"source": shown(replies.attached.source), "prefix": address[:len(address_of(REPLY_TO)) + 1], "sent": sent,
            "replies": [[d.body, d.first.settled] for d in replies.take(2)]}


@scenario
def direct_reply_without_credit(p: Probe, s: Session) -> object:
    replies = reply_link(s)
    sender = p.session().sender(replies.attached.source.address)
    sent = sender.send("early")
    replies.take()
    replies.answer(10, echo=True)
    sender.send("late")
    return [sent, replies.bodies(1)]


@scenario
def direct_reply_after_the_requester_left(p: Probe, s: Session) -> object:
    replies, management = reply_link(s), Management(p.session())
    address = replies.attached.source.address
    present = management.status("GET", address)
    replies.detach()
    return {"present": present, "gone": poll(lambda: management.status("GET", address), "404"),
            "attach": p.tried(lambda s: s.sender(address).send()),
            "anonymous": p.tried(lambda s: s.sender(None).send(properties={"to": address}))}


@scenario
def direct_reply_refusals(p: Probe, s: Session) -> object:
    address = reply_link(s).attached.source.address
    return p.each_tried(unsettled=lambda s: reply_link(s, UNSETTLED), durable=lambda s: reply_link(s, durable=1),
                        lasting=lambda s: reply_link(s, expiry_policy="never"),
                        read_by_another=lambda s: s.receiver(address))


@scenario
def direct_reply_from_0_9_1(p: Probe, s: Session) -> object:
    replies = reply_link(s)
    replies.answer(1, echo=True)
    address = replies.attached.source.address
    s.sender(p.queue()).send(properties={"reply_to": address, "message_id": "m"})
    request = p.old.await_get(p.name("q"), True)
    p.old.publish(request.props.reply_to, "reply", correlation_id=request.props.message_id)
    reply = replies.next()
    return [request.props.reply_to == unquote(address.removeprefix("/queues/")), reply.body,
            shown(reply.section("properties"))]


@scenario
def direct_reply_to_0_9_1(p: Probe, s: Session) -> object:
    requests = s.receiver(p.queue(), 1)
    p.old.consume(REPLY_TO, no_ack=True)
    p.old.publish(p.name("q"), reply_to=REPLY_TO)
    address = requests.next().section("properties").reply_to
    return [address[:len(address_of(REPLY_TO)) + 1], s.sender(address).send("reply"), [e.body for e in p.old.events(1)]]
