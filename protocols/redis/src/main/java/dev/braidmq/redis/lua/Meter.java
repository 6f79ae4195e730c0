package dev.braidmq.redis.lua;

import static party.iroiro.luajava.lua51.Lua51Consts.LUA_GCCOLLECT;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_GCCOUNT;

import java.util.function.IntConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import party.iroiro.luajava.lua51.Lua51Natives;

/**
 * Holds a running script to its limits.
 *
 * <p>Lua's allocator cannot be replaced from Java, and its hook fires only between instructions. So the sandbox leaves
 * no instruction whose time or allocation can be more than proportional to the heap: whatever could multiply asks
 * first. The hook then fires more often as the heap grows, which bounds what can happen between two checks.
 */
final class Meter {
    /** The size of the heap times the number of instructions between two checks. */
    private static final long WINDOW_BYTES = 128 << 20;

    private static final int MAX_PACE = 256;
    private static final int MIN_PACE = 4;
    private static final int CPU_READINGS_PER_LIMIT = 100;
    private static final int UNCHECKED_BYTES = 16 << 10;
    private static final int TOLERATED_GARBAGE_BYTES = 1 << 20;

    private final Lua51Natives lua;
    private final long state;
    private final ScriptLimits limits;
    private final long limitNanos;
    private final LongSupplier cpuNanos;
    private final IntConsumer setPace;

    private boolean running;
    private long deadlineNanos;
    private long startCpuNanos;
    private long readAtNanos;
    private long readCpuNanos;
    private long startBytes;
    private long uncheckedBytes;
    private int pace;
    private @Nullable RuntimeException failure;
    private @Nullable Error fatal;

    /** The last argument sets the number of instructions after which the hook calls {@link #check}. */
    Meter(Lua51Natives lua, long state, ScriptLimits limits, LongSupplier cpuNanos, IntConsumer setPace) {
        this.lua = lua;
        this.state = state;
        this.limits = limits;
        this.limitNanos = limits.time().toNanos();
        this.cpuNanos = cpuNanos;
        this.setPace = setPace;
        readCpuClock(System.nanoTime());
    }

    void start() {
        running = true;
        long nowNanos = System.nanoTime();
        deadlineNanos = nowNanos + limitNanos;
        startCpuNanos = mostCpuNanosAt(nowNanos);
        startBytes = heapBytes();
        uncheckedBytes = 0;
        pace(paceFor(startBytes));
    }

    /** Collects after a heavy script, so that its garbage does not add to the next one's allowance. */
    void finish() {
        running = false;
        failure = null;
        fatal = null;
        if (heapBytes() - startBytes > TOLERATED_GARBAGE_BYTES) {
            collect();
        }
    }

    /** Counts bytes that are about to be allocated or examined. Cheap enough to call for each small one. */
    void charge(long bytes) {
        uncheckedBytes += bytes;
        if (uncheckedBytes > UNCHECKED_BYTES) {
            check(bytes);
        }
    }

    /** Throws unless the script may go on and allocate this much. Once it has thrown, it always does. */
    void check(long wantedBytes) {
        uncheckedBytes = 0;
        if (!running) {
            return;
        }
        checkTime();
        long allowedBytes = startBytes + limits.memoryBytes();
        long heapBytes = heapBytes();
        if (wantedBytes > allowedBytes - heapBytes) {
            collect();
            heapBytes = heapBytes();
        }
        if (wantedBytes > allowedBytes - heapBytes) {
            throw fail(new Stop(
                    "it needed more than " + limits.memoryBytes() + " bytes of memory",
                    "handle less at a time, or raise --redis-script-memory"));
        }
        // It never relaxes within a run: what an earlier check allowed may not have been allocated yet.
        pace(Math.min(pace, paceFor(heapBytes + wantedBytes)));
    }

    /** Only the thread's own time counts, so a pause stops no healthy script. The cheaper clock says when to ask for it. */
    void checkTime() {
        throwIfFailed();
        if (!running || System.nanoTime() - deadlineNanos <= 0) {
            return;
        }
        long leftNanos = limitNanos - (cpuNanos.getAsLong() - startCpuNanos);
        deadlineNanos = System.nanoTime() + leftNanos;
        if (leftNanos < 0) {
            throw fail(new Stop(
                    "it ran for more than " + limits.time().toMillis() + " ms",
                    "do less at a time, or raise --redis-script-timeout"));
        }
    }

    /** Ends the script for a reason that it must not catch. */
    RuntimeException fail(RuntimeException reason) {
        if (failure == null) {
            failure = reason;
        }
        return failure;
    }

    /** Ends the script, and keeps an Error to be thrown as it is once Lua has returned. */
    void abort(Error cause) {
        fatal = cause;
    }

    void throwIfFailed() {
        if (fatal != null) {
            throw fatal;
        }
        if (failure != null) {
            throw failure;
        }
    }

    void collect() {
        lua.lua_gc(state, LUA_GCCOLLECT, 0);
    }

    /** The CPU clock takes a system call, so scripts in quick succession share a reading. That adds at most 1% to a limit. */
    private long mostCpuNanosAt(long nowNanos) {
        if (nowNanos - readAtNanos >= limitNanos / CPU_READINGS_PER_LIMIT) {
            readCpuClock(nowNanos);
        }
        return readCpuNanos + (nowNanos - readAtNanos);
    }

    private void readCpuClock(long nowNanos) {
        readAtNanos = nowNanos;
        readCpuNanos = cpuNanos.getAsLong();
    }

    private long heapBytes() {
        return (long) lua.lua_gc(state, LUA_GCCOUNT, 0) << 10;
    }

    private static int paceFor(long heapBytes) {
        return (int) Long.highestOneBit(Math.max(MIN_PACE, Math.min(MAX_PACE, WINDOW_BYTES / (heapBytes + 1))));
    }

    private void pace(int wanted) {
        if (wanted != pace) {
            setPace.accept(wanted);
            pace = wanted;
        }
    }
}
