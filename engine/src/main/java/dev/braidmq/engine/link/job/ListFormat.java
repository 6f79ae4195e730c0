package dev.braidmq.engine.link.job;

import dev.braidmq.engine.value.Names;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Text;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a link makes of a message that it delivers to a list, as people write it: {@code bullmq:NAME}, {@code sidekiq:CLASS},
 * {@code celery:TASK}, or {@code item} for the body as it is, whoever reads the list or writes the one that it comes from.
 *
 * @param name the job's name, class or task, and empty for an item
 */
public record ListFormat(Kind kind, String name) {
    private static final Pattern WRITTEN = Pattern.compile("(bullmq|sidekiq|celery):(.+)", Pattern.DOTALL);
    private static final Pattern RUBY_CLASS = Pattern.compile("\\p{Lu}[\\p{L}\\d_]*(::\\p{Lu}[\\p{L}\\d_]*)*");

    private static final String RQ_QUEUE = "rq:queue:";

    public enum Kind {
        ITEM,
        BULLMQ,
        SIDEKIQ,
        CELERY
    }

    /** Refuses what is no format. */
    public static ListFormat parse(String text) {
        if (text.equals("item")) {
            return new ListFormat(Kind.ITEM, "");
        }
        Matcher written = WRITTEN.matcher(text);
        if (!written.matches()) {
            throw Refusal.precondition("a link cannot deliver as '" + Text.printable(text)
                    + "'; write bullmq:NAME, sidekiq:CLASS, celery:TASK or item");
        }
        return new ListFormat(Kind.valueOf(written.group(1).toUpperCase(Locale.ROOT)), written.group(2));
    }

    /**
     * Returns why bare bodies must not go into a list, and the way out, if its workers would take them for the ids of jobs. It
     * goes by the name alone, since a link can come before any of the library's keys.
     */
    public static @Nullable String problemWithBodiesIn(String list) {
        String anyway = ", or with --as item to push the bodies as they are";
        if (list.startsWith(RQ_QUEUE)) {
            return "list '" + list + "' is named as RQ's queues are, and RQ would drop each body as the id of no job;"
                    + " link to another list, whose reader calls enqueue" + anyway;
        }
        return BullMqQueue.owns(list)
                ? "list '" + list + "' is named as BullMQ's are, and each body would become the id of a job without"
                        + " data; add the link to the queue's wait list with --as bullmq:NAME" + anyway
                : null;
    }

    /** Returns why a link must not take from a list, and the way out, if its name says that its items are the ids of jobs. */
    public static @Nullable String problemWithTakingFrom(String list) {
        boolean isRqs = list.startsWith(RQ_QUEUE);
        return isRqs || BullMqQueue.owns(list)
                ? "list '" + list + "' is named as " + (isRqs ? "RQ" : "BullMQ")
                        + "'s are, so the link would carry only"
                        + " the ids of its jobs, and no worker would run them; have a worker publish each job's data,"
                        + " or add the link with --as item to take the items as they are"
                : null;
    }

    public boolean makesJobs() {
        return kind != Kind.ITEM;
    }

    /** Refuses a name or a list with which no worker would run the jobs. */
    public void validateFor(String list) {
        if (!makesJobs()) {
            return;
        }
        for (String text : List.of(name, list)) {
            if (Text.encode(text).length > Names.MAX_BYTES
                    || !Text.printable(text).equals(text)) {
                throw Refusal.precondition("the names of a job and of its list must be printable UTF-8 of at most "
                        + Names.MAX_BYTES + " bytes");
            }
        }
        if (kind == Kind.BULLMQ && !BullMqQueue.isWaitList(list)) {
            throw wrongList(
                    "BullMQ", list, "list:bull:QUEUE:wait, with your own prefix in place of bull if you set one");
        } else if (kind == Kind.SIDEKIQ && !SidekiqQueue.isQueue(list)) {
            throw wrongList("Sidekiq", list, "list:queue:QUEUE, such as list:queue:default");
        } else if (kind == Kind.CELERY && problemWithBodiesIn(list) != null) {
            throw wrongList("Celery", list, "the list that has the name of its queue, such as list:celery");
        } else if (kind == Kind.SIDEKIQ && !RUBY_CLASS.matcher(name).matches()) {
            throw Refusal.precondition("'" + name + "' is no name of a Ruby class; write one like Billing::ChargeJob");
        }
    }

    /** Returns the keys that its jobs write besides the list. Keys that are numbered have some samples here. */
    public List<String> otherKeys(String list) {
        return switch (kind) {
            case BULLMQ -> BullMqQueue.otherKeys(list);
            case SIDEKIQ -> List.of(SidekiqQueue.ALL_QUEUES);
            case CELERY, ITEM -> List.of();
        };
    }

    @Override
    public String toString() {
        return kind.name().toLowerCase(Locale.ROOT) + (name.isEmpty() ? "" : ":" + name);
    }

    private static Refusal wrongList(String library, String list, String better) {
        return Refusal.precondition(
                "list '" + list + "' is not named as " + library + "'s queues are; link to " + better);
    }
}
