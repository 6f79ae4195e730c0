package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.WaitingJobs;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.List;
import java.util.stream.Stream;

/** What some keys add up to. */
@Durable
public final class KeyTotals {
    private long count;
    private long expiringCount;
    private long costBytes;
    private long loggedBytes;
    private long smallCount;
    private long smallBytes;
    private long lostCount;

    /** It lags behind the keys that are dirty, until {@link KeyCache#countJobs}. */
    WaitingJobs jobs = WaitingJobs.NONE;

    KeyTotals() {}

    KeyTotals(FieldReader in) {
        count = in.number();
        expiringCount = in.number();
        costBytes = in.number();
        loggedBytes = in.number();
        smallCount = in.number();
        smallBytes = in.number();
        lostCount = in.number();
        jobs = WaitingJobs.read(in);
    }

    KeyTotals(KeyTotals other) {
        add(other, 1);
    }

    public long count() {
        return count;
    }

    public long expiringCount() {
        return expiringCount;
    }

    /** See {@link KeyValue#costBytes}. */
    public long costBytes() {
        return costBytes;
    }

    /** Returns how much of the log they keep alive. */
    public long loggedBytes() {
        return loggedBytes;
    }

    /** Counts the keys that are neither lists nor {@link Mark#LARGE large}. */
    public long smallCount() {
        return smallCount;
    }

    /** Returns the cost of those, and what they keep of the log. */
    public long smallBytes() {
        return smallBytes;
    }

    /** Counts the keys that are marked as {@link Mark#LOST}. */
    public long lostCount() {
        return lostCount;
    }

    /** Adds one key, or takes it away if the sign is -1. */
    @Applies
    void add(long cost, long logged, boolean expires, int marks, int sign) {
        count += sign;
        expiringCount += expires ? sign : 0;
        costBytes += sign * cost;
        loggedBytes += sign * logged;
        lostCount += (marks & Mark.LOST.bit) != 0 ? sign : 0;
        if ((marks & (Mark.LIST.bit | Mark.LARGE.bit)) == 0) {
            smallCount += sign;
            smallBytes += sign * (cost + logged);
        }
    }

    @Applies
    void add(KeyValue value) {
        add(value.costBytes(), value.loggedBytes(), value.expiresMillis != 0, Mark.bitsOf(value), 1);
        replace(WaitingJobs.NONE, JobCounts.in(value));
    }

    @Applies
    void replace(WaitingJobs before, WaitingJobs after) {
        jobs = jobs.plus(before, -1).plus(after, 1);
    }

    @Applies
    void add(KeyTotals other, int sign) {
        count += sign * other.count;
        expiringCount += sign * other.expiringCount;
        costBytes += sign * other.costBytes;
        loggedBytes += sign * other.loggedBytes;
        smallCount += sign * other.smallCount;
        smallBytes += sign * other.smallBytes;
        lostCount += sign * other.lostCount;
        jobs = jobs.plus(other.jobs, sign);
    }

    List<Long> figures() {
        return Stream.concat(
                        Stream.of(count, expiringCount, costBytes, loggedBytes, smallCount, smallBytes, lostCount),
                        jobs.figures().stream())
                .toList();
    }

    void writeTo(FieldWriter out) {
        figures().forEach(out::number);
    }
}
