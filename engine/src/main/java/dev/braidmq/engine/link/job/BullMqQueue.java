package dev.braidmq.engine.link.job;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Scored;
import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.engine.keyspace.data.StreamMetadata;
import dev.braidmq.engine.keyspace.events.KeyEvent;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Text;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adds a job without options as BullMQ 5 and 6 do. Each key starts with {@code PREFIX:QUEUE:}.
 *
 * <pre>
 * id       counts the jobs
 * 1, 2...  a hash for each job
 * wait     the ids of waiting jobs, the newest at the left
 * paused   takes the place of wait while the queue is paused, before version 6
 * marker   a sorted set, on which idle workers block
 * events   a stream for QueueEvents, which those who add to it trim
 * meta     a hash of the queue's settings
 * </pre>
 */
final class BullMqQueue extends JobQueue {
    private static final String WAIT = "wait";
    private static final Pattern WAIT_LIST = Pattern.compile(":[^:]++:wait\\z");

    /** These endings are too common to go by with any prefix but the default. */
    private static final Pattern OTHER_LIST = Pattern.compile("(bull|\\{bull}):[^:]+:(paused|active)");

    private static final Pattern VERSION = Pattern.compile("bullmq:(\\d{1,9})\\..*");
    private static final int MAX_DIGITS = 18;
    private static final Pattern WHOLE_NUMBER = Pattern.compile("\\d{1," + MAX_DIGITS + "}");

    private static final Bytes MAX_EVENTS = Bytes.of("opts.maxLenEvents");
    private static final long DEFAULT_MAX_EVENTS = 10_000;

    /** Events are trimmed once there are so many too many, so that most jobs log no trim. */
    private static final int SPARE_EVENTS = 100;

    private static final int MAX_TRIMMED_AT_ONCE = 10_000;

    /** The marker that tells a worker to look at once. */
    private static final Bytes NOW = Bytes.of("0");

    private final String base;
    private final String name;

    // What the last look at the keys has found.
    private long nextId;
    private String target = WAIT;
    private boolean wakesWorker;
    private long maxEvents;
    private boolean hasMaxEvents;
    private StreamId lastEvent = StreamId.MIN;

    BullMqQueue(Keys keys, String waitList, String name) {
        super(keys);
        this.base = baseOf(waitList);
        this.name = name;
    }

    static boolean isWaitList(String list) {
        return WAIT_LIST.matcher(list).find();
    }

    static boolean owns(String list) {
        return isWaitList(list) || OTHER_LIST.matcher(list).matches();
    }

    /** A pattern cannot be tried on every id, so this has one of each length and one for each digit. */
    static List<String> otherKeys(String waitList) {
        Stream<String> ids = Stream.concat(
                IntStream.rangeClosed(1, 10).mapToObj(Integer::toString),
                IntStream.rangeClosed(2, MAX_DIGITS).mapToObj("9"::repeat));
        return Stream.concat(Stream.of("id", "meta", "events", "marker", "paused"), ids)
                .map(baseOf(waitList)::concat)
                .toList();
    }

    @Override
    public long prepare() {
        has(key("meta"), KeyType.HASH);
        boolean isPaused = setting(Bytes.of("paused")) != null;
        target = isPaused && usesPausedList() ? "paused" : WAIT;
        long concurrency = wholeNumber(setting(Bytes.of("concurrency")), -1);
        wakesWorker = !isPaused && (concurrency < 0 || lengthOf(key("active")) < concurrency);
        if (has(key("marker"), KeyType.ZSET)) {
            // Only so that it is in memory.
            keys.sortedSets().contains(key("marker"), NOW);
        }
        prepareId();
        prepareEvents();
        requireRoomIn(key("events"));
        requireRoomIn(key(target));
        return lengthOf(key(target));
    }

    @Override
    public void add(ByteBuffer body) {
        String id = Long.toString(nextId);
        keys.strings().set(key("id"), Text.encode(id), true);
        keys.events().emit(KeyEvent.INCRBY, key("id"));
        if (!hasMaxEvents) {
            keys.hashes().set(key("meta"), MAX_EVENTS, Text.encode(Long.toString(maxEvents)));
            keys.events().emit(KeyEvent.HSET, key("meta"));
        }
        Bytes job = key(id);
        set(job, "name", name);
        keys.hashes().set(job, Bytes.of("data"), JobData.of(body).toBytes());
        set(job, "opts", "{\"attempts\":0}");
        set(job, "timestamp", Long.toString(keys.nowMillis()));
        set(job, "delay", "0");
        set(job, "priority", "0");
        keys.events().emit(KeyEvent.HSET, job);
        addEvent("event", "added", "jobId", id, "name", name);
        push(key(target), Text.encode(id));
        if (wakesWorker) {
            Scored old = keys.sortedSets().put(key("marker"), NOW, 0);
            if (old == null || old.score() != 0) {
                keys.events().emit(KeyEvent.ZADD, key("marker"));
            }
        }
        addEvent("event", "waiting", "jobId", id);
        if (keys.streams().size(key("events")) >= maxEvents + SPARE_EVENTS) {
            keys.streams().trim(key("events"), maxEvents, MAX_TRIMMED_AT_ONCE);
            keys.events().emit(KeyEvent.XTRIM, key("events"));
        }
    }

    /**
     * Version 5 resumes by renaming the paused list over the wait list, which would lose what is there. Version 6 has no use
     * for a paused list, but takes one in. So that is the safe place when nothing shows which of them it is.
     */
    private boolean usesPausedList() {
        if (has(key("paused"), KeyType.LIST)) {
            return true;
        }
        Matcher version = VERSION.matcher(String.valueOf(setting(Bytes.of("version"))));
        return !has(key(WAIT), KeyType.LIST) && !(version.matches() && Integer.parseInt(version.group(1)) >= 6);
    }

    private void prepareId() {
        Bytes counter = key("id");
        byte[] last = has(counter, KeyType.STRING) ? keys.strings().get(counter) : null;
        nextId = last == null ? 1 : wholeNumber(Text.decode(last), -1) + 1;
        if (nextId == 0 || keys.type(key(Long.toString(nextId))) != null) {
            throw Refusal.precondition(
                    "key '" + counter + "' gives no free id for a job; set it to the highest in use");
        }
    }

    private void prepareEvents() {
        String max = setting(MAX_EVENTS);
        hasMaxEvents = max != null;
        maxEvents = wholeNumber(max, DEFAULT_MAX_EVENTS);
        Bytes events = key("events");
        StreamMetadata stream = has(events, KeyType.STREAM) ? keys.streams().metadata(events) : null;
        lastEvent = stream == null ? StreamId.MIN : stream.lastId();
        if (lastEvent.millis() == StreamId.MAX.millis()) {
            throw Refusal.precondition("stream '" + events + "' has run out of ids; delete it");
        }
    }

    private void requireRoomIn(Bytes key) {
        String obstacle = keys.whyCannotGrow(key);
        if (obstacle != null) {
            throw Refusal.precondition("key '" + key + "' cannot grow: " + obstacle);
        }
    }

    private void addEvent(String... fields) {
        StreamId now = new StreamId(keys.nowMillis(), 0);
        lastEvent = now.isAfter(lastEvent) ? now : lastEvent.next();
        keys.streams()
                .add(
                        key("events"),
                        lastEvent,
                        Stream.of(fields).map(Text::encode).toList());
        keys.events().emit(KeyEvent.XADD, key("events"));
    }

    private void set(Bytes hash, String field, String value) {
        keys.hashes().set(hash, Bytes.of(field), Text.encode(value));
    }

    private @Nullable String setting(Bytes field) {
        byte[] value = keys.hashes().get(key("meta"), field);
        return value == null ? null : Text.decode(value);
    }

    private Bytes key(String ending) {
        return Bytes.of(base + ending);
    }

    private static long wholeNumber(@Nullable String text, long otherwise) {
        return text != null && WHOLE_NUMBER.matcher(text).matches() ? Long.parseLong(text) : otherwise;
    }

    private static String baseOf(String waitList) {
        return waitList.substring(0, waitList.length() - WAIT.length());
    }
}
