"""AMQP 1.0's composite types by name, over Qpid Proton's encoding of values."""
from __future__ import annotations

import uuid
from collections.abc import Iterator
from typing import Any

from proton import UNDESCRIBED, Array, Data, Described, symbol, timestamp, ubyte, uint, ulong, ushort

TERMINUS = "address durable:uint=0 expiry_policy:symbol=session-end timeout:uint=0 dynamic=False node_properties"
# Each field is written as name:type=default. One without a type is sent as it is given.
LAYOUTS = {
    "open": (0x10, """container_id hostname max_frame_size:uint channel_max:ushort idle_time_out:uint outgoing_locales
                   incoming_locales offered_capabilities:symbols desired_capabilities:symbols properties"""),
    "begin": (0x11, """remote_channel:ushort next_outgoing_id:uint incoming_window:uint outgoing_window:uint
                    handle_max:uint offered_capabilities:symbols desired_capabilities:symbols properties"""),
    "attach": (0x12, """name handle:uint role snd_settle_mode:ubyte=2 rcv_settle_mode:ubyte=0 source target unsettled
                     incomplete_unsettled=False initial_delivery_count:uint max_message_size:ulong=0
                     offered_capabilities:symbols desired_capabilities:symbols properties"""),
    "flow": (0x13, """next_incoming_id:uint incoming_window:uint next_outgoing_id:uint outgoing_window:uint handle:uint
                   delivery_count:uint link_credit:uint available:uint drain=False echo=False properties"""),
    "transfer": (0x14, """handle:uint delivery_id:uint delivery_tag message_format:uint settled more=False
                       rcv_settle_mode:ubyte state resume=False aborted=False batchable=False"""),
    "disposition": (0x15, "role first:uint last:uint settled=False state batchable=False"),
    "detach": (0x16, "handle:uint closed=False error"),
    "end": (0x17, "error"),
    "close": (0x18, "error"),
    "error": (0x1D, "condition:symbol description info"),
    "received": (0x23, "section_number:uint section_offset:ulong"),
    "accepted": (0x24, ""),
    "rejected": (0x25, "error"),
    "released": (0x26, ""),
    "modified": (0x27, "delivery_failed=False undeliverable_here=False message_annotations"),
    "source": (0x28, TERMINUS + " distribution_mode:symbol filter default_outcome outcomes:symbols"
                                " capabilities:symbols"),
    "target": (0x29, TERMINUS + " capabilities:symbols"),
    "coordinator": (0x30, "capabilities:symbols"),
    "sasl_mechanisms": (0x40, "mechanisms:symbols"),
    "sasl_init": (0x41, "mechanism:symbol initial_response hostname"),
    "sasl_challenge": (0x42, "challenge"),
    "sasl_outcome": (0x44, "code:ubyte additional_data"),
    "header": (0x70, "durable=False priority:ubyte=4 ttl:uint first_acquirer=False delivery_count:uint=0"),
    "properties": (0x73, """message_id user_id to subject reply_to correlation_id content_type:symbol
                         content_encoding:symbol absolute_expiry_time:timestamp creation_time:timestamp group_id
                         group_sequence:uint reply_to_group_id"""),
}
KINDS = {code: kind for kind, (code, _) in LAYOUTS.items()}
SECTIONS = {"header": 0x70, "delivery_annotations": 0x71, "annotations": 0x72, "properties": 0x73, "application": 0x74,
            "data": 0x75, "sequence": 0x76, "value": 0x77, "footer": 0x78}
SECTION_NAMES = {code: name for name, code in SECTIONS.items()}
TYPES = {"": lambda value: value, "symbol": symbol, "timestamp": timestamp, "ubyte": ubyte, "uint": uint,
         "ulong": ulong, "ushort": ushort,
         "symbols": lambda names: Array(UNDESCRIBED, Data.SYMBOL, *map(symbol, names))}


def fields_of(kind: str) -> Iterator[tuple[str, str, str]]:
    """The name, type and default of each field."""
    for field in LAYOUTS[kind][1].split():
        typed, _, default = field.partition("=")
        name, _, type_name = typed.partition(":")
        yield name, type_name, default


class Composite:
    """A described list that the broker sent. Its fields read as attributes, and one that is left out as None."""

    def __init__(self, described: Described) -> None:
        self.kind = KINDS[described.descriptor]
        self.fields: dict[str, Any] = {}
        for (name, type_name, default), value in zip(fields_of(self.kind), described.value):
            if type_name == "symbols" and value is not None:
                value = sorted(value.elements if isinstance(value, Array) else [value]) or None
            if value is not None and not (default and default == str(int(value) if "u" in type_name else value)):
                self.fields[name] = named(value)

    def __getattr__(self, name: str) -> Any:
        return self.fields.get(name)

    def pick(self, *names: str) -> Any:
        return shown({name: value for name, value in self.fields.items() if name in names})


def named(value: Any) -> Any:
    return Composite(value) if isinstance(value, Described) and value.descriptor in KINDS else value


def composite(kind: str, **values: Any) -> Described:
    fields = [None if (value := values.pop(name, None)) is None else TYPES[type_name](value)
              for name, type_name, _ in fields_of(kind)]
    if values:
        raise KeyError(f"{kind} has no field {', '.join(values)}")
    return Described(ulong(LAYOUTS[kind][0]), fields)


def symbolic(entries: dict[str, Any]) -> dict[symbol, Any]:
    return {symbol(key): value for key, value in entries.items()}


def encode(value: Any) -> bytes:
    data = Data()
    data.put_object(value)
    return bytes(data.encode())


def decode(encoded: bytes) -> tuple[Any, int]:
    """The first value, and its size."""
    data = Data()
    size = data.decode(encoded)
    data.rewind()
    data.next()
    return data.get_object(), size


def section(name: str, value: Any) -> bytes:
    if name in LAYOUTS:
        return encode(composite(name, **value))
    has_symbols = name.endswith(("annotations", "footer"))
    return encode(Described(ulong(SECTIONS[name]), symbolic(value) if has_symbols else value))


def message(body: str | None = "m", **sections: Any) -> bytes:
    """Encodes the sections in their order. The body is a data section, unless it is None or another body is given."""
    if body is not None and not sections.keys() & {"data", "sequence", "value"}:
        sections["data"] = body.encode()
    return b"".join(section(name, sections[name]) for name in SECTIONS if name in sections)


def sections_of(encoded: bytes) -> Iterator[tuple[str, Any, bytes]]:
    """The name, the value and the bytes of each section."""
    while encoded:
        described, size = decode(encoded)
        name = SECTION_NAMES[described.descriptor]
        yield name, Composite(described) if name in LAYOUTS else described.value, encoded[:size]
        encoded = encoded[size:]


def shown(value: Any) -> Any:
    """The value with its types, in a form that JSON can hold."""
    if isinstance(value, Composite):
        return shown(value.fields) if value.kind in ("header", "properties") else {value.kind: shown(value.fields)}
    if isinstance(value, Described):
        return {f"described {shown(value.descriptor)}": shown(value.value)}
    if isinstance(value, Array):
        return {"array": shown(list(value.elements))}
    if isinstance(value, dict):
        return {str(shown(key)): shown(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [shown(inner) for inner in value]
    if isinstance(value, symbol):
        return f":{value}"
    if value is None or type(value) in (bool, str):
        return value
    if isinstance(value, (bytes, memoryview)):
        return f"binary:{bytes(value).hex()}"
    if isinstance(value, uuid.UUID):
        return f"uuid:{value}"
    name = type(value).__name__
    plain = int(value) if isinstance(value, int) else float(value) if isinstance(value, float) else "".join(value)
    return f"{dict(int='long', int32='int', float='double', float32='float').get(name, name)}:{plain}"
