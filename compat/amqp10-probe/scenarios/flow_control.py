"""Link credit, drain and session windows."""
from proton import int32

from client import SETTLED, Session
from codec import message, symbolic
from fixture import Probe, outcome
from scenarios.registry import for_each_queue_type, scenario

NEAR_WRAPPING = 2 ** 32 - 3


@for_each_queue_type
def credit(p: Probe, s: Session, kind: str) -> object:
    receiver = s.receiver(p.filled("abcdef", queue_type=kind))
    seen = {"none": receiver.bodies()}
    receiver.grant(2)
    first, second = receiver.take(2)
    first.settle(last=second)
    seen["settling_gives_none"] = receiver.bodies()
    receiver.grant(3, delivery_count=0)
    seen["counted_from_the_flow"] = receiver.bodies(1)
    receiver.grant(100)
    seen["plenty"] = receiver.bodies(3)
    return seen


@for_each_queue_type
def drain(p: Probe, s: Session, kind: str) -> object:
    queue = p.filled("abcde", queue_type=kind)
    receiver = s.receiver(queue)
    seen = {"less_than_there_is": [receiver.answer(2, drain=True), [d.body for d in receiver.inbox]],
            "more_than_there_is": [receiver.answer(10, drain=True), receiver.bodies()],
            "empty": receiver.answer(5, drain=True)}
    s.sender(queue).send("late")
    seen["credit_is_gone"] = receiver.bodies()
    receiver.grant(1)
    return {**seen, "granted_again": receiver.bodies(1)}


@for_each_queue_type
def echo_and_stop(p: Probe, s: Session, kind: str) -> object:
    queue = p.filled("ab", queue_type=kind)
    receiver = s.receiver(queue)
    seen = {"without_credit": receiver.answer(0, echo=True)}
    receiver.grant(5)
    receiver.take(2)
    seen["with_credit_left"] = receiver.answer(3, echo=True)
    seen["stopped"] = receiver.answer(0, echo=True)
    s.sender(queue).send("late")
    return {**seen, "after_stopping": receiver.bodies(), "ready": p.ready(1)}


@scenario
def drain_of_a_long_queue(p: Probe, s: Session) -> object:
    queue = p.queue()
    sender = s.sender(queue)
    outcomes = {sender.outcome(number) for number in [sender.post(message(str(n))) for n in range(600)]}
    receiver = s.receiver(queue, snd_settle_mode=SETTLED)
    return [sorted(outcomes), receiver.answer(1000, drain=True),
            [int(d.body) for d in receiver.inbox] == list(range(600))]


@scenario
def credit_for_senders(p: Probe, s: Session) -> object:
    sender = s.sender(p.queue(), initial_delivery_count=7, snd_settle_mode=SETTLED)
    sender.wait(lambda: sender.flows)
    first = sender.flows[0].pick("delivery_count", "link_credit")
    for _ in range(2500):
        sender.post(message(), settled=True)
    s.sync()
    return {"first": first, "renewed": len(sender.flows) > 1, "ready": p.ready(2500), "dispositions": len(s.outcomes)}


@scenario
def session_window(p: Probe, s: Session) -> object:
    narrow = s.connection.session(incoming_window=2)
    receiver = narrow.receiver(p.filled("abcde"), 10)
    seen = {"two": receiver.bodies(2)}
    seen["other_session_goes_on"] = s.receiver(p.filled("x", "other"), 1).bodies(1)
    narrow.widen(1)
    seen["one_more"] = receiver.bodies(1)
    narrow.widen(100)
    return {**seen, "the_rest": receiver.bodies(2)}


@scenario
def window_counts_frames(p: Probe, s: Session) -> object:
    narrow = p.connection(max_frame_size=1000).session(incoming_window=2)
    receiver = narrow.receiver(p.filled(["x" * 5000]), 1)
    receiver.wait(lambda: receiver.partial and receiver.partial.frames >= 2)
    seen = [receiver.bodies(), receiver.partial and receiver.partial.frames]
    narrow.widen(100)
    return [*seen, len(receiver.next().body)]


@scenario
def drain_waits_for_the_window(p: Probe, s: Session) -> object:
    narrow = s.connection.session(incoming_window=1)
    receiver = narrow.receiver(p.filled("abc"))
    receiver.grant(5, drain=True)
    seen = [receiver.bodies(1), len(receiver.flows)]
    narrow.widen(100)
    receiver.wait(lambda: receiver.flows)
    return [*seen, [d.body for d in receiver.inbox], receiver.flows[0].pick("delivery_count", "link_credit", "drain")]


@scenario
def serial_numbers_wrap(p: Probe, s: Session) -> object:
    sender = s.connection.session(next_outgoing_id=NEAR_WRAPPING).sender(
        p.queue(), initial_delivery_count=NEAR_WRAPPING)
    return [[sender.outcome(number) for number in [sender.post(message()) for _ in range(6)]], p.ready(6)]


@scenario
def flows_that_lead(p: Probe, s: Session) -> object:
    s.flow(next_incoming_id=1000)
    return outcome(s.sync)


@for_each_queue_type
def consumer_priority(p: Probe, s: Session, kind: str) -> object:
    queue = p.queue(queue_type=kind)
    low, high = s.receiver(queue), s.receiver(queue, properties=symbolic({"rabbitmq:priority": int32(5)}))
    low.answer(10, echo=True)
    high.answer(2, echo=True)
    sender = s.sender(queue)
    for body in "abc":
        sender.send(body)
    return {"high": high.bodies(2), "low": low.bodies(1)}


@for_each_queue_type
def single_active_consumer(p: Probe, s: Session, kind: str) -> object:
    queue = p.filled("ab", queue_type=kind, single_active_consumer=True)
    first = s.receiver(queue, 1)
    first.next()
    second = s.receiver(queue, 10)
    waiting = second.bodies()
    first.detach()
    return [waiting, sorted(second.bodies(2))]
