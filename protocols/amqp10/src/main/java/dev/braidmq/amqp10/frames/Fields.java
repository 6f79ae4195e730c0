package dev.braidmq.amqp10.frames;

import dev.braidmq.amqp10.types.Encoded;
import dev.braidmq.amqp10.types.InvalidInput;
import dev.braidmq.amqp10.types.Kind;
import org.jspecify.annotations.Nullable;

/** Reads the fields of a composite in order. It throws {@link InvalidInput} for one that is of the wrong type, or missing. */
final class Fields {
    private final Composite of;
    private final Encoded list;
    private @Nullable Encoded last;
    private int left;

    Fields(Composite of, Encoded described) {
        this.of = of;
        this.list = described.undescribed();
        this.left = list.count();
    }

    Encoded next() {
        if (left == 0) {
            return Encoded.NULL;
        }
        left--;
        last = last == null ? list.first() : last.next();
        return last;
    }

    Encoded next(String name, Kind kind) {
        Encoded value = next();
        if (!value.isNull() && value.kind() != kind) {
            throw InvalidInput.undecodable("the field " + name + " of " + of.label() + " must be of type "
                    + kind.label() + ", not " + value.kind().label());
        }
        return value;
    }

    Encoded required(String name, Kind kind) {
        Encoded value = next(name, kind);
        if (value.isNull()) {
            throw InvalidInput.undecodable(of.label() + " lacks its field " + name);
        }
        return value;
    }

    /** Returns an unsigned int, or {@link Frames#ABSENT}. */
    long uint(String name) {
        Encoded value = next(name, Kind.UINT);
        return value.isNull() ? Frames.ABSENT : value.number();
    }

    long requiredUint(String name) {
        return required(name, Kind.UINT).number();
    }

    boolean flag(String name) {
        return next(name, Kind.BOOLEAN).isTrue();
    }
}
