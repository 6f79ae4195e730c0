package dev.braidmq.redis.lua;

import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TNUMBER;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TSTRING;

import dev.braidmq.engine.value.Text;
import dev.braidmq.redis.wire.Numbers;
import dev.braidmq.redis.wire.RedisException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** The functions of the {@code redis} table, and the others that have a state. It lasts for one run of a script. */
final class RedisFunctions {
    private static final Logger LOG = LoggerFactory.getLogger(Scripts.class);
    private static final int MAX_LOG_LINES = 100;
    private static final int MAX_LOG_BYTES = 1024;

    private final Stack stack;
    private final Meter meter;
    private final StackReply reply;
    private final SplittableRandom unseeded = new SplittableRandom();

    private @Nullable Caller caller;
    private SplittableRandom random = unseeded;
    private int version;
    private int logLines;

    RedisFunctions(Stack stack, Meter meter) {
        this.stack = stack;
        this.meter = meter;
        this.reply = new StackReply(stack);
    }

    void defineIn(Library library) {
        library.define("call", () -> call() ? 1 : Library.RAISE);
        library.define("pcall", () -> {
            call();
            return 1;
        });
        library.define("setresp", this::setVersion);
        library.define("sha1hex", this::sha1);
        library.define("log", this::log);
        library.define("random", this::random);
        library.define("randomseed", () -> {
            random = new SplittableRandom((long) stack.checkNumber(1));
            return 0;
        });
    }

    void begin(Caller scriptCaller) {
        caller = scriptCaller;
        random = unseeded;
        version = 2;
        logLines = 0;
    }

    void end() {
        caller = null;
    }

    int version() {
        return version;
    }

    /** Pushes the command's reply, and says whether it succeeded. */
    private boolean call() {
        meter.checkTime();
        try {
            byte[][] request = request();
            stack.setTop(0);
            reply.begin(version);
            Objects.requireNonNull(caller).call(request, reply);
            return !reply.failed();
        } catch (Stop e) {
            throw e;
        } catch (RedisException e) {
            stack.setTop(0);
            stack.pushTagged("err", e.text());
            return false;
        }
    }

    private byte[][] request() {
        byte[][] request = new byte[stack.top()][];
        if (request.length == 0) {
            throw RedisException.error("Please specify at least one argument for this redis lib call");
        }
        int sizeBytes = 0;
        for (int i = 0; i < request.length; i++) {
            request[i] = switch (stack.type(i + 1)) {
                case LUA_TSTRING -> stack.bytes(i + 1);
                case LUA_TNUMBER -> Numbers.format(stack.number(i + 1));
                default -> throw RedisException.error("Lua redis lib command arguments must be strings or integers");
            };
            sizeBytes += request[i].length;
            if (sizeBytes > Stack.MAX_COPY_BYTES) {
                throw RedisException.error("a script's command may have " + Stack.MAX_COPY_BYTES + " bytes; split it");
            }
        }
        return request;
    }

    private int setVersion() {
        if (stack.top() != 1) {
            return raise("redis.setresp() requires one argument.");
        }
        int wanted = (int) stack.number(1);
        if (wanted != 2 && wanted != 3) {
            return raise("RESP version must be 2 or 3.");
        }
        version = wanted;
        return 0;
    }

    private int sha1() {
        if (stack.top() != 1) {
            return raise("wrong number of arguments");
        }
        meter.checkTime();
        stack.pushText(Scripts.sha1(stack.isString(1) ? stack.view(1) : ByteBuffer.allocate(0)));
        return 1;
    }

    private int log() {
        int count = stack.top();
        if (count < 2) {
            return raise("redis.log() requires two arguments or more.");
        }
        if (!stack.isNumber(1)) {
            return raise("First argument must be a number (log level).");
        }
        int level = (int) stack.number(1);
        if (level < 0 || level > 3) {
            return raise("Invalid debug level.");
        }
        if (++logLines <= MAX_LOG_LINES) {
            StringJoiner line = new StringJoiner(" ");
            for (int i = 2; i <= count && line.length() < MAX_LOG_BYTES; i++) {
                if (stack.isString(i)) {
                    line.add(stack.text(i, MAX_LOG_BYTES - line.length()));
                }
            }
            LOG.atLevel(level == 3 ? Level.WARN : level == 2 ? Level.INFO : Level.DEBUG)
                    .log("A Redis script says: {}", Text.printable(line.toString()));
        }
        return 0;
    }

    private int random() {
        int count = stack.top();
        if (count > 2) {
            throw new LuaError("wrong number of arguments");
        }
        if (count == 0) {
            stack.pushNumber(random.nextDouble());
            return 1;
        }
        int low = count == 1 ? 1 : (int) stack.checkNumber(1);
        int high = (int) stack.checkNumber(count);
        if (low > high) {
            throw new LuaError(count, "interval is empty");
        }
        stack.pushNumber((double) random.nextLong(low, high + 1L));
        return 1;
    }

    private int raise(String explanation) {
        stack.pushTagged("err", "ERR " + explanation);
        return Library.RAISE;
    }
}
