package dev.braidmq.redis.lua;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TNUMBER;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TSTRING;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TTABLE;

import dev.braidmq.redis.wire.RedisException;
import dev.braidmq.redis.wire.Reply;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;
import party.iroiro.luajava.lua51.Lua51;
import party.iroiro.luajava.lua51.Lua51Natives;

/** One Lua state, with the sandbox of {@code sandbox.lua} built in it. Making one loads the native library. */
final class Interpreter implements AutoCloseable {
    private final Lua51 owner = NativeLibrary.newState();
    private final Lua51Natives lua = (Lua51Natives) owner.getLuaNatives();
    private final long state = owner.getPointer();
    private final Meter meter;
    private final Stack stack;
    private final RedisFunctions redis;
    private final Results results;

    // What the sandbox returns, kept in the registry.
    private final int environment;
    private final int globals;
    private final int describeError;
    private final int setHook;
    private final int hook;

    Interpreter(ScriptLimits limits, LongSupplier cpuNanos, Slots.Choice slots) {
        for (String library : List.of("", "string", "table", "math", "debug")) {
            lua.luaJ_openlib(state, library);
        }
        meter = new Meter(lua, state, limits, cpuNanos, this::setPace);
        stack = new Stack(lua, state, slots.of(lua, state), meter);
        redis = new RedisFunctions(stack, meter);
        results = new Results(stack);
        stack.setTop(0);
        boolean loaded = load(sandbox(), "=sandbox");
        pushJavaFunctions();
        if (!loaded || lua.lua_pcall(state, 1, 5, 0) != 0) {
            throw new IllegalStateException("the sandbox is broken: " + stack.text(1, Results.MAX_LINE_BYTES));
        }
        hook = stack.keep();
        setHook = stack.keep();
        describeError = stack.keep();
        globals = stack.keep();
        environment = stack.keep();
    }

    /** Returns a number by which to run the script, until it is released. */
    int compile(Source source) {
        try {
            if (!load(source.code().getBytes(ISO_8859_1), "@user_script")) {
                throw Source.refuse(stack.text(-1, Results.MAX_LINE_BYTES));
            }
            stack.pushKept(environment);
            lua.lua_setfenv(state, -2);
            return stack.keep();
        } finally {
            stack.setTop(0);
        }
    }

    void release(int function) {
        stack.release(function);
    }

    void run(Script script, List<byte[]> keys, List<byte[]> arguments, Caller caller, Reply reply) {
        meter.start();
        redis.begin(caller);
        try {
            stack.pushKept(globals);
            setGlobal("KEYS", keys);
            setGlobal("ARGV", arguments);
            stack.pushKept(describeError);
            stack.pushKept(script.function());
            int status = lua.lua_pcall(state, 0, 1, 2);
            meter.throwIfFailed();
            if (status != 0) {
                throw failure(script);
            }
            results.send(reply, redis.version());
        } catch (LuaError e) {
            throw RedisException.error(e.describe("EVAL"));
        } finally {
            redis.end();
            stack.setTop(1);
            clearGlobal("KEYS");
            clearGlobal("ARGV");
            stack.setTop(0);
            meter.finish();
        }
    }

    @Override
    public void close() {
        owner.close();
    }

    private static byte[] sandbox() {
        try (InputStream in = Objects.requireNonNull(Interpreter.class.getResourceAsStream("sandbox.lua"))) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Pushes a function, or the reason why there is none. */
    private boolean load(byte[] code, String name) {
        stack.pushBytes(code);
        ByteBuffer view = stack.view(-1);
        int status = lua.luaJ_loadbuffer(state, view, view.capacity(), name);
        lua.lua_remove(state, -2);
        return status == 0;
    }

    private void pushJavaFunctions() {
        Library library = new Library(lua, state, meter);
        stack.pushTable();
        library.define("check", () -> {
            // As the hook, it is given a word, which counts as 0.
            meter.check((long) Math.min(stack.number(1), Integer.MAX_VALUE * 0x1p20));
            return 0;
        });
        redis.defineIn(library);
        new Patterns(stack, meter).defineIn(library);
        new Json(stack).defineIn(library);
        new MessagePacks(stack).defineIn(library);
        new Bits(stack).defineIn(library);
        stack.pushName("struct");
        stack.pushTable();
        new Structs(stack).defineIn(library);
        stack.setEntry();
        stack.pushName("null");
        stack.pushNull();
        stack.setEntry();
    }

    private void setPace(int instructions) {
        stack.reserve(0);
        stack.pushKept(setHook);
        stack.pushKept(hook);
        stack.pushName("");
        stack.pushNumber(instructions);
        if (lua.lua_pcall(state, 3, 0, 0) != 0) {
            throw new LuaError("stack overflow");
        }
    }

    private void setGlobal(String name, List<byte[]> strings) {
        stack.pushName(name);
        stack.pushTable(strings.size(), 0);
        for (int i = 0; i < strings.size(); i++) {
            stack.pushBytes(strings.get(i));
            stack.setElement(i + 1);
        }
        stack.setEntry();
    }

    private void clearGlobal(String name) {
        stack.pushName(name);
        stack.pushNil();
        lua.lua_rawset(state, 1);
    }

    /** Words the error on top of the stack, which is as the sandbox described it unless that failed too. */
    private RedisException failure(Script script) {
        if (stack.type(-1) != LUA_TTABLE || !stack.pushField("err", LUA_TSTRING)) {
            return RedisException.error("Error running script " + script.sha() + ", stack overflow");
        }
        String message = stack.text(-1, Results.MAX_LINE_BYTES);
        stack.pop(1);
        String place = stack.pushField("line", LUA_TNUMBER) ? ", on @user_script:" + (int) stack.number(-1) : "";
        return new RedisException(message + " script: " + script.sha() + place + ".");
    }
}
