package dev.braidmq.engine.queue;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.mailbox.StreamRole;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.settings.QueueType;
import dev.braidmq.engine.settings.Redeclaration;
import dev.braidmq.engine.settings.Setting;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.VhostSettings;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The rules for declaring a queue that may exist already, which clients and imports both follow. */
public final class Declarations {
    private Declarations() {}

    /** A queue that is classic stays so for clients that name no type, whatever the default has become since. */
    public static QueueSpec typed(VhostSettings settings, QueueSpec spec, @Nullable Queue existing) {
        return existing != null && existing.type() == QueueType.CLASSIC ? spec : settings.typed(spec);
    }

    /** A topic that another protocol made never keeps an ordinary queue from having its name. */
    public static boolean yields(Mailbox existing, QueueSpec spec) {
        return existing.isMadeOnFirstUse() && spec.type() != QueueType.STREAM;
    }

    /** Refuses a client's declaration where RabbitMQ would. */
    static void requireEquivalent(QueueSpec received, Mailbox existing) {
        requireSameProperties(received, existing);
        Redeclaration.requireEquivalent(
                received.arguments(), existing.spec().with(addedBy(received, existing)), existing.describe());
    }

    /** Returns the arguments that a topic which was made in another way takes from its first declaration as a stream. */
    public static Map<String, Value> addedBy(QueueSpec received, Mailbox existing) {
        return existing.role() != StreamRole.DECLARED || existing.isMadeOnFirstUse()
                ? Redeclaration.lackedBy(existing.spec(), received.arguments())
                : Map.of();
    }

    /** Refuses a definition that differs in anything that has an effect, for an import to report. */
    public static void requireSame(QueueSpec received, Mailbox existing) {
        requireSameProperties(received, existing);
        Setting.requireSame(received.arguments(), existing.spec().arguments(), existing.describe());
    }

    private static void requireSameProperties(QueueSpec received, Mailbox existing) {
        QueueSpec current = existing.spec();
        String subject = existing.describe();
        if (received.exclusive() != current.exclusive()) {
            throw locked(existing);
        }
        // An exclusive queue never survives a restart, whatever it was declared as.
        if (!current.exclusive()) {
            Refusal.requireSame("durable", subject, received.durable(), current.durable());
        }
        Refusal.requireSame("auto_delete", subject, received.autoDelete(), current.autoDelete());
        Refusal.requireSame(QueueType.ARGUMENT, subject, received.type(), existing.type());
    }

    static Refusal locked(Mailbox mailbox) {
        return new Refusal(
                Refusal.Kind.LOCKED,
                "cannot obtain exclusive access to locked " + mailbox.describe()
                        + ". It belongs to another connection, or was declared with another exclusive flag");
    }
}
