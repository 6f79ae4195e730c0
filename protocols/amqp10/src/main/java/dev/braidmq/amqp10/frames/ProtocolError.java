package dev.braidmq.amqp10.frames;

import dev.braidmq.amqp10.types.InvalidInput;
import dev.braidmq.engine.value.Refusal;

/** An error for the client, which ends one of its links, one of its sessions or its connection. */
public final class ProtocolError extends RuntimeException {
    public enum Scope {
        LINK,
        SESSION,
        CONNECTION
    }

    private final Scope scope;
    private final String condition;

    private ProtocolError(Scope scope, String condition, String text) {
        super(text, null, false, false);
        this.scope = scope;
        this.condition = condition;
    }

    public static ProtocolError ofLink(String condition, String text) {
        return new ProtocolError(Scope.LINK, condition, text);
    }

    public static ProtocolError ofSession(String condition, String text) {
        return new ProtocolError(Scope.SESSION, condition, text);
    }

    public static ProtocolError ofConnection(String condition, String text) {
        return new ProtocolError(Scope.CONNECTION, condition, text);
    }

    public static ProtocolError of(Scope scope, Refusal refusal) {
        return new ProtocolError(scope, Condition.of(refusal), refusal.text());
    }

    public static ProtocolError of(Scope scope, InvalidInput invalid) {
        return new ProtocolError(scope, invalid.condition(), String.valueOf(invalid.getMessage()));
    }

    public Scope scope() {
        return scope;
    }

    public String condition() {
        return condition;
    }

    public String text() {
        return String.valueOf(getMessage());
    }
}
