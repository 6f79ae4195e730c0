"""Where Braid differs from RabbitMQ on purpose, with what it does instead. docs/amqp-1.0.md gives the reasons."""
INSTEAD: dict[str, object] = {
}


def is_waived(path: str, seen: object) -> bool:
    return path in INSTEAD and INSTEAD[path] == seen
