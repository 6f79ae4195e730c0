package dev.braidmq.redis.lua;

import dev.braidmq.redis.wire.Numbers;
import dev.braidmq.redis.wire.Reply;
import java.util.ArrayDeque;
import java.util.Deque;

/** Builds a command's reply as one value on Lua's stack, by Redis's rules. */
final class StackReply implements Reply {
    private enum Shape {
        ARRAY,
        MAP,
        SET
    }

    /** A table that still waits for elements. */
    private static final class Open {
        final Shape shape;
        final int length;
        int filled;

        Open(Shape shape, int length) {
            this.shape = shape;
            this.length = length;
        }
    }

    private final Stack stack;
    private final Deque<Open> open = new ArrayDeque<>();
    private int version;
    private boolean failed;

    StackReply(Stack stack) {
        this.stack = stack;
    }

    void begin(int protocolVersion) {
        open.clear();
        version = protocolVersion;
        failed = false;
    }

    /** Says whether the whole reply is an error. */
    boolean failed() {
        return failed;
    }

    @Override
    public int version() {
        return version;
    }

    @Override
    public void status(String text) {
        stack.pushTagged("ok", text);
        place();
    }

    @Override
    public void error(String text) {
        failed = open.isEmpty();
        stack.pushTagged("err", text);
        place();
    }

    @Override
    public void integer(long value) {
        stack.pushNumber((double) value);
        place();
    }

    @Override
    public void bulk(byte[] value) {
        stack.pushBytes(value);
        place();
    }

    @Override
    public void decimal(double value) {
        if (version == 2) {
            stack.pushBytes(Numbers.format(value));
        } else {
            stack.pushTable();
            stack.pushName("double");
            stack.pushNumber(value);
            stack.setEntry();
        }
        place();
    }

    @Override
    public void nil() {
        if (version == 2) {
            stack.pushBoolean(false);
        } else {
            stack.pushNil();
        }
        place();
    }

    @Override
    public void nilArray() {
        nil();
    }

    @Override
    public void array(int length) {
        start(Shape.ARRAY, length);
    }

    @Override
    public void map(int pairs) {
        start(version == 2 ? Shape.ARRAY : Shape.MAP, 2 * pairs);
    }

    @Override
    public void set(int length) {
        start(version == 2 ? Shape.ARRAY : Shape.SET, length);
    }

    private void start(Shape shape, int length) {
        stack.reserve(0);
        // In version 3 an array may have nils, and its size in advance would change which of them ends it.
        stack.pushTable(version == 2 ? length : 0, 0);
        if (shape != Shape.ARRAY) {
            stack.pushName(shape == Shape.MAP ? "map" : "set");
            stack.pushTable();
        }
        if (length > 0) {
            open.push(new Open(shape, length));
        } else {
            finish(shape);
        }
    }

    /** Moves the value on top into the table that waits for it, if any does. */
    private void place() {
        Open table = open.peek();
        if (table == null) {
            return;
        }
        table.filled++;
        if (table.shape == Shape.ARRAY) {
            stack.setElement(table.filled);
        } else if (table.shape == Shape.SET) {
            stack.pushBoolean(true);
            stack.setEntry();
        } else if (table.filled % 2 == 0) {
            stack.setEntry();
        }
        if (table.filled == table.length) {
            finish(open.pop().shape);
        }
    }

    private void finish(Shape shape) {
        if (shape != Shape.ARRAY) {
            stack.setEntry();
        }
        place();
    }
}
