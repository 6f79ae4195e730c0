package dev.braidmq.redis.lua;

import dev.braidmq.redis.wire.RedisException;
import dev.braidmq.redis.wire.Reply;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A broker's scripts. Each vhost sees only its own. The least recently used are forgotten past a bound, and their
 * clients send them again, as they do after a restart. Lua is loaded for the first script.
 */
public final class Scripts implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Scripts.class);
    private static final int MAX_SCRIPTS = 4096;
    private static final int MAX_TOTAL_BYTES = 8 << 20;

    private record Name(String vhost, String sha) {}

    private final ScriptLimits limits;
    private final LongSupplier cpuNanos;
    private final Slots.Choice slots;
    private final Map<Name, Script> cache = new LinkedHashMap<>(16, 0.75f, true);
    private long totalBytes;
    private @Nullable Interpreter interpreter;
    private boolean unavailable;

    public Scripts(ScriptLimits limits) {
        this(limits, new ThreadClock(), DirectSlots::wherePossible);
    }

    Scripts(ScriptLimits limits, LongSupplier cpuNanos, Slots.Choice slots) {
        this.limits = limits;
        this.cpuNanos = cpuNanos;
        this.slots = slots;
    }

    public @Nullable Script find(String vhost, String sha) {
        return cache.get(new Name(vhost, sha));
    }

    public Script load(String vhost, byte[] body) {
        Name name = new Name(vhost, sha1(ByteBuffer.wrap(body)));
        Script script = cache.get(name);
        if (script == null) {
            Source source = Source.of(body);
            script = new Script(name.sha(), interpreter().compile(source), source);
            totalBytes += script.sizeBytes();
            Iterator<Script> eldest = cache.values().iterator();
            while (eldest.hasNext() && (cache.size() >= MAX_SCRIPTS || totalBytes > MAX_TOTAL_BYTES)) {
                release(eldest.next());
                eldest.remove();
            }
            cache.put(name, script);
        }
        return script;
    }

    public void flush(String vhost) {
        for (Name name : List.copyOf(cache.keySet())) {
            Script script = name.vhost().equals(vhost) ? cache.remove(name) : null;
            if (script != null) {
                release(script);
            }
        }
    }

    /** Runs a script to its end and replies with its result, or throws its error. */
    public void run(Script script, List<byte[]> keys, List<byte[]> arguments, Caller caller, Reply reply) {
        interpreter().run(script, keys, arguments, caller, reply);
    }

    @Override
    public void close() {
        cache.clear();
        totalBytes = 0;
        if (interpreter != null) {
            interpreter.close();
            interpreter = null;
        }
    }

    static String sha1(ByteBuffer bytes) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-1");
            digest.update(bytes);
            return HexFormat.of().formatHex(digest.digest());
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JVM has SHA-1", e);
        }
    }

    private void release(Script script) {
        totalBytes -= script.sizeBytes();
        interpreter().release(script.function());
    }

    private Interpreter interpreter() {
        if (interpreter == null && !unavailable) {
            try {
                interpreter = new Interpreter(limits, cpuNanos, slots);
            } catch (LinkageError e) {
                unavailable = true;
                LOG.error("Redis scripts are refused, because Lua's native library could not be loaded", e);
            }
        }
        if (interpreter == null) {
            throw RedisException.error("scripts cannot run, because Lua's native library could not be loaded; it needs"
                    + " Linux with glibc, macOS or Windows, on x86 or ARM, and a java.io.tmpdir that allows programs");
        }
        return interpreter;
    }
}
