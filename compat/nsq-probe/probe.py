"""Black-box checks of an nsqd-compatible server that runs with nsqd's default limits.

Usage: probe.py HOST TCP_PORT HTTP_PORT
"""
import json
import re
import struct
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Callable

from wire import RESPONSE, Session, batch, eventually, same

MAX_MESSAGE = 1024 * 1024
Scenario = Callable[[Session], None]
SCENARIOS: list[Scenario] = []


def scenario(function: Scenario) -> Scenario:
    SCENARIOS.append(function)
    return function


@scenario
def bad_magic_and_unknown_command_are_fatal(s: Session) -> None:
    s.connect(b"  V9").fatal("E_BAD_PROTOCOL")
    s.connect().send("nop").fatal("E_INVALID")


@scenario
def identify_negotiates_features(s: Session) -> None:
    reply = json.loads(s.connect().identify(feature_negotiation=True, msg_timeout=5000).expect(RESPONSE))
    expected = dict(max_rdy_count=2500, msg_timeout=5000, max_msg_timeout=900000,
                    tls_v1=False, deflate=False, snappy=False, auth_required=False)
    same({key: reply[key] for key in expected}, expected)


@scenario
def identify_rejects_bad_values(s: Session) -> None:
    for options in ({"heartbeat_interval": 999}, {"msg_timeout": 900001}, {"sample_rate": 100}):
        s.connect().identify(**options).fatal("E_BAD_BODY")
    s.connect().send("IDENTIFY", b"{").fatal("E_BAD_BODY")


@scenario
def heartbeats_need_an_answer(s: Session) -> None:
    connection = s.connect().identify(heartbeat_interval=1000).ok()
    for _ in range(3):
        same(connection.expect(RESPONSE), b"_heartbeat_")
        connection.send("NOP")
    try:
        for _ in range(4):
            same(connection.expect(RESPONSE), b"_heartbeat_")
    except (EOFError, ConnectionResetError):
        return
    raise AssertionError("a silent client was kept")


@scenario
def message_frame_layout(s: Session) -> None:
    s.publish(bytes(range(256)))
    message = s.subscribe().message()
    same((message.attempts, message.body), (1, bytes(range(256))))
    assert re.fullmatch("[0-9a-f]{16}", message.id), message.id
    assert abs(message.timestamp / 1e9 - time.time()) < 60, message.timestamp


@scenario
def mpub_is_all_or_nothing(s: Session) -> None:
    consumer = s.subscribe()
    s.connect().send(f"MPUB {s.topic}", batch([b"lost", b""])).fatal("E_BAD_MESSAGE")
    s.connect().send(f"MPUB {s.topic}", batch([])).fatal("E_BAD_BODY")
    s.connect().send(f"MPUB {s.topic}", batch([b"a", b"b"])).ok()
    same(consumer.bodies(2), [b"a", b"b"])
    consumer.silent()


@scenario
def message_size_limits(s: Session) -> None:
    s.publish(b"x" * MAX_MESSAGE)
    same(len(s.subscribe().message().body), MAX_MESSAGE)
    for size in (0, -1, MAX_MESSAGE + 1):
        connection = s.connect().send(f"PUB {s.topic}")
        connection.write(struct.pack(">i", size))
        connection.fatal("E_BAD_MESSAGE")


@scenario
def names_are_validated(s: Session) -> None:
    s.subscribe("c" * 64)
    s.connect().send(f"SUB {s.topic} {'c' * 65}").fatal("E_BAD_CHANNEL")
    s.connect().send("PUB bad/name", b"x").fatal("E_BAD_TOPIC")


@scenario
def commands_in_the_wrong_state_are_fatal(s: Session) -> None:
    for line in ("RDY 1", "CLS", "FIN " + "0" * 16):
        s.connect().send(line).fatal("E_INVALID")
    s.subscribe().send(f"SUB {s.topic} other").fatal("E_INVALID")
    s.subscribe(ready=2501).fatal("E_INVALID")
    s.connect().identify(heartbeat_interval=-1).ok().send(f"SUB {s.topic} c").fatal("E_INVALID")


@scenario
def rdy_is_a_window_not_a_credit(s: Session) -> None:
    consumer = s.subscribe(ready=0)
    s.publish(b"a", b"b", b"c")
    consumer.silent()
    first = consumer.send("RDY 2").message()
    consumer.message()
    consumer.silent()
    consumer.send(f"FIN {first.id}").message()


@scenario
def every_channel_gets_a_copy(s: Session) -> None:
    consumers = [s.subscribe("one"), s.subscribe("two")]
    s.publish(b"a", b"b")
    same([consumer.bodies(2) for consumer in consumers], [[b"a", b"b"]] * 2)


@scenario
def consumers_share_a_channel(s: Session) -> None:
    consumers = [s.subscribe(ready=1), s.subscribe(ready=1)]
    s.publish(b"a", b"b")
    same(sorted(consumer.message().body for consumer in consumers), [b"a", b"b"])


@scenario
def only_the_first_channel_gets_the_backlog(s: Session) -> None:
    s.publish(b"old")
    same(s.subscribe("first").message().body, b"old")
    s.subscribe("second").silent()


@scenario
def req_redelivers_now_or_later(s: Session) -> None:
    s.publish(b"a")
    consumer = s.subscribe()
    first = consumer.message()
    same(consumer.send(f"REQ {first.id} 0").message(), first._replace(attempts=2))
    consumer.send(f"REQ {first.id} 1200").silent(0.7)
    same(consumer.message(), first._replace(attempts=3))


@scenario
def unanswered_message_times_out_and_finished_one_does_not(s: Session) -> None:
    s.publish(b"a")
    consumer = s.subscribe(msg_timeout=1000)
    first = consumer.message()
    same(consumer.message(), first._replace(attempts=2))
    consumer.send(f"FIN {first.id}").silent(1.5)


@scenario
def touch_extends_the_timeout(s: Session) -> None:
    s.publish(b"a")
    consumer = s.subscribe(msg_timeout=1500)
    message = consumer.message()
    for _ in range(14):
        consumer.send(f"TOUCH {message.id}").silent()


@scenario
def disconnected_consumers_message_comes_back(s: Session) -> None:
    s.publish(b"a")
    consumer = s.subscribe(msg_timeout=1000)
    first = consumer.message()
    consumer.socket.close()
    same(s.subscribe().message(), first._replace(attempts=2))


@scenario
def answering_anothers_message_fails_softly(s: Session) -> None:
    s.publish(b"a")
    message = s.subscribe().message()
    other = s.subscribe()
    other.send(f"FIN {message.id}").error("E_FIN_FAILED")
    other.send(f"REQ {message.id} 0").error("E_REQ_FAILED")
    other.send(f"TOUCH {message.id}").error("E_TOUCH_FAILED")
    other.send("FIN short").fatal("E_INVALID")


@scenario
def dpub_and_http_defer_delay_delivery(s: Session) -> None:
    consumer = s.subscribe()
    s.connect().send(f"DPUB {s.topic} 1500", b"a").ok()
    s.post("/pub", "&defer=1500", b"b")
    consumer.silent(0.7)
    same(consumer.bodies(2), [b"a", b"b"])
    s.connect().send(f"DPUB {s.topic} 3600001", b"a").fatal("E_INVALID")


@scenario
def cls_stops_delivery_but_allows_fin(s: Session) -> None:
    s.publish(b"a")
    consumer = s.subscribe(ready=1)
    message = consumer.message()
    same(consumer.send("CLS").expect(RESPONSE), b"CLOSE_WAIT")
    consumer.send(f"FIN {message.id}").send("RDY 5")
    s.publish(b"b")
    consumer.silent()
    eventually(lambda: s.channels()["c"]["in_flight_count"], 0)


@scenario
def ephemeral_channel_leaves_with_its_last_consumer(s: Session) -> None:
    consumer = s.subscribe("c#ephemeral")
    same(list(s.channels()), ["c#ephemeral"])
    consumer.socket.close()
    eventually(s.channels, {})


@scenario
def deflate_stream(s: Session) -> None:
    connection = s.connect().identify(feature_negotiation=True, deflate=True)
    same(json.loads(connection.expect(RESPONSE))["deflate"], True)
    connection.start_deflate()
    connection.ok().send(f"PUB {s.topic}", b"z" * 5000).ok()
    same(connection.send(f"SUB {s.topic} c").ok().send("RDY 1").message().body, b"z" * 5000)


@scenario
def http_publishing(s: Session) -> None:
    same(s.request("GET", "/ping"), (200, b"OK"))
    same(s.request("POST", f"/pub?topic={s.topic}", b"a"), (200, b"OK"))
    s.post("/mpub", body=b"b\n\nc")
    s.post("/mpub", "&binary=true", batch([b"d\ne"]))
    same(s.subscribe().bodies(4), [b"a", b"b", b"c", b"d\ne"])


@scenario
def http_errors(s: Session) -> None:
    for method, path, body, status, code in (
        ("POST", "/pub", b"x", 400, "MISSING_ARG_TOPIC"),
        ("POST", "/pub?topic=bad!", b"x", 400, "INVALID_TOPIC"),
        ("POST", f"/channel/create?topic={s.topic}&channel=c", b"", 404, "TOPIC_NOT_FOUND"),
        ("POST", f"/pub?topic={s.topic}", b"", 400, "MSG_EMPTY"),
        ("POST", f"/pub?topic={s.topic}&defer=-1", b"x", 400, "INVALID_DEFER"),
        ("GET", "/pub", None, 405, "METHOD_NOT_ALLOWED"),
        ("GET", "/missing", None, 404, "NOT_FOUND"),
    ):
        actual, reply = s.request(method, path, body)
        same((actual, json.loads(reply)), (status, {"message": code}))


@scenario
def pause_and_unpause(s: Session) -> None:
    consumer = s.subscribe()
    for kind in ("channel", "topic"):
        s.post(f"/{kind}/pause", "&channel=c")
        time.sleep(0.1)
        s.publish(b"a")
        consumer.silent()
        s.post(f"/{kind}/unpause", "&channel=c")
        same(consumer.message().body, b"a")


@scenario
def stats_empty_and_delete(s: Session) -> None:
    consumer = s.subscribe(ready=1)
    s.publish(b"a", b"b", b"c")
    consumer.message()
    fields = ("depth", "in_flight_count", "message_count", "client_count")
    eventually(lambda: [s.channels()["c"][field] for field in fields], [2, 1, 3, 1])
    s.post("/channel/empty", "&channel=c")
    eventually(lambda: [s.channels()["c"][field] for field in fields], [0, 0, 3, 1])
    s.post("/channel/delete", "&channel=c")
    consumer.closed()


def run(function: Scenario, address: tuple[str, int, int]) -> str | None:
    """Returns None on success, otherwise the reason for the failure."""
    session = Session(*address)
    try:
        try:
            function(session)
        finally:
            session.close()
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return None


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    address = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    with ThreadPoolExecutor(9) as pool:
        failures = list(pool.map(lambda function: run(function, address), SCENARIOS))
    for function, failure in zip(SCENARIOS, failures):
        print(f"FAIL {function.__name__}: {failure}" if failure else f"PASS {function.__name__}")
    failed = sum(map(bool, failures))
    print(f"{len(failures) - failed} passed, {failed} failed")
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
