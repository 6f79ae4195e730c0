"""Where Braid differs from RabbitMQ on purpose, with what it does instead. docs/amqp-1.0.md lists these for users."""
from recording import ABSENT

DECODE, FRAMING, ILLEGAL = "amqp:decode-error", "amqp:connection:framing-error", "amqp:illegal-state"
INVALID = "link amqp:invalid-field"


def within(path: str, **instead: object) -> dict[str, object]:
    return {f"{path}[{key!r}]": value for key, value in instead.items()}


INSTEAD: dict[str, object] = {
    # Braid grants more and delays messages, and AMQPLAIN belongs to 0-9-1.
    "handshake['begin']['handle_max']": "uint:4095",
    "handshake['open']['channel_max']": "ushort:2046",
    "handshake['open']['offered_capabilities']": [":ANONYMOUS-RELAY", ":DELAYED_DELIVERY", ":LINK_PAIR_V1_0"],
    "handshake['mechanisms']": [":ANONYMOUS", ":PLAIN"],
    "credit_for_senders['first']['link_credit']": "uint:2048",
    # The port is that of 0-9-1 for any header that it does not know.
    "protocol_headers['future']": "414d515000000901",

    # RabbitMQ refuses these, which are legal or have only one meaning.
    "logins['plain_with_identity']": "ok",
    "escaped_names['bare_slash']": "accepted",
    "malformed_messages['annotation_without_x']": "accepted",
    "odd_dispositions['received']": "ok",

    # RabbitMQ drops the socket or reports an error of its own, where Braid names the client's mistake.
    **within("logins", external_without_tls="sasl 1", plain_without_separators="sasl 1", unknown_mechanism="sasl 1"),
    **within("vhosts", missing="connection amqp:unauthorized-access",
             not_permitted="connection amqp:unauthorized-access"),
    **within("negotiated_limits", frame_511="connection amqp:frame-size-too-small",
             idle_500_ms="connection amqp:not-allowed"),
    **within("malformed_handshakes", begin_before_open=f"connection {ILLEGAL}",
             open_without_container=f"connection {DECODE}", header_without_login="sasl_outcome",
             open_without_login="sasl_outcome", oversized_login="sasl_outcome"),
    **within("malformed_frames", field_of_another_type=f"session {DECODE}", missing_fields=f"session {DECODE}",
             **dict.fromkeys(("count_beyond_the_size", "cut_short", "not_described", "unknown_performative",
                              "unknown_type_code"), f"connection {DECODE}"),
             **dict.fromkeys(("offset_past_the_end", "offset_too_small", "sasl_frame"), f"connection {FRAMING}")),
    **within("frames_out_of_place", second_begin=f"session {ILLEGAL}", second_open=f"connection {ILLEGAL}"),
    **within("malformed_messages", **dict.fromkeys(
        ("cut_in_the_properties", "not_a_section", "odd_map", "properties_are_no_list", "unknown_section"),
        f"link {DECODE}")),
    **within("management_misuse", body_is_no_map="400", unknown_method="400", unknown_path="400"),
    "malformed_transfers['no_delivery_id']": "link amqp:invalid-field",
    "odd_dispositions['annotation_without_x']": "session amqp:invalid-field",
    "direct_reply_refusals['read_by_another']": "link amqp:not-found",
    "odd_stream_links['bad_offset']": "link amqp:precondition-failed",

    # RabbitMQ closes the consumer's connection for a value that it cannot convert.
    **within("headers_to_0_9_1['uuid']", closed=ABSENT, body="6d",
             headers={"uuid": "S:urn:uuid:00112233-4455-6677-8899-aabbccddeeff"}),
    "decimal_header_from_0_9_1": [{
        "header": {"first_acquirer": True}, "annotations": {":x-exchange": "", ":x-routing-key": "q"},
        "application": {"price": "1.5", "kept": "k"}, "data": ["binary:6d"]}],

    # RabbitMQ takes these, and then stores what no client can read, or does not do what it has agreed to.
    "aborted_delivery": ["accepted", ["next"]],
    **within("malformed_messages", cut_in_the_body=f"link {DECODE}", header_after_the_body=f"link {DECODE}"),
    "malformed_transfers['other_format']": "link amqp:not-implemented",
    "frames_out_of_place['handle_in_use']": "session amqp:session:handle-in-use",
    "direct_reply_without_credit": ["rejected", ["late"]],
    "direct_reply_after_the_requester_left['anonymous']": "released",
    **within("odd_stream_links", expression_on_a_queue="link amqp:not-implemented", offset_on_a_queue=[]),

    # RabbitMQ leaves out a filter that it cannot read, and sends every message to a client that does not look.
    **within("odd_stream_links", negative_offset=INVALID, unknown_filter="link amqp:not-implemented"),
    **within("property_filters", too_many=INVALID, unknown_field=INVALID),
    **within("sql_filters", **dict.fromkeys(
        ("m.x = 1", "other_name", "p.colour = 'red'", "price BETWEEN 1 AND 20", "region =", "rush and rush",
         "too_long"), INVALID)),

    # Classic and quorum queues are one implementation, so both keep annotations.
    **within("modified_classic['annotated']['annotations']", **{":x-opt-reason": "busy", ":x-opt-tries": "long:3"}),
    **within("modified_classic['failed_and_annotated']['annotations']",
             **{":x-opt-reason": "busy", ":x-opt-tries": "long:4"}),
    **within("modified_classic['undeliverable']['annotations']",
             **{":x-opt-reason": "hopeless", ":x-opt-tries": "long:4"}),

    # Deliveries are counted by the queue, and not in the message.
    **{f"{path}['header']['delivery_count']": ABSENT
       for path in ("rejected_quorum", "modified_quorum['undeliverable']", "delivery_limit")},
    # An argument is stored as a number, without its width.
    "types_of_arguments['x-max-length']": "long:3",
    # A stream starts at an exact time, or at the nearest offset that exists.
    **within("stream_offsets", ahead="", past_the_end="z"),
}


def is_waived(path: str, seen: object) -> bool:
    return path in INSTEAD and INSTEAD[path] == seen
