package dev.braidmq.redis.lua;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_REGISTRYINDEX;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TLIGHTUSERDATA;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TTABLE;

import dev.braidmq.engine.value.Text;
import java.nio.ByteBuffer;
import party.iroiro.luajava.lua51.Lua51Natives;

/** The stack of one Lua state, with binary strings. All that is pushed is charged to the meter. */
final class Stack {
    /** How deep tables may nest in anything that is converted. */
    static final int MAX_DEPTH = 200;

    /** The most that one call copies from Lua's memory to Java's. */
    static final int MAX_COPY_BYTES = 32 << 20;

    /** About what a table or a string costs when empty, or an entry in a table. */
    private static final int OBJECT_BYTES = 64;

    private static final int PIECE_BYTES = 64 << 10;
    private static final int SPARE_SLOTS = 8;
    private static final byte[] LITERAL_START = "return'".getBytes(ISO_8859_1);

    private final Lua51Natives lua;
    private final long state;
    private final Meter meter;
    private final ByteBuffer literal = ByteBuffer.allocateDirect(LITERAL_START.length + 2 * PIECE_BYTES + 1);

    Stack(Lua51Natives lua, long state, Meter meter) {
        this.lua = lua;
        this.state = state;
        this.meter = meter;
    }

    int top() {
        return lua.lua_gettop(state);
    }

    void setTop(int top) {
        lua.lua_settop(state, top);
    }

    void pop(int count) {
        lua.lua_settop(state, -count - 1);
    }

    /** Makes room for this many values, and a few to work with. */
    void reserve(int slots) {
        if (lua.lua_checkstack(state, slots + SPARE_SLOTS) == 0) {
            throw new LuaError("stack overflow (too many values)");
        }
    }

    int type(int index) {
        return lua.lua_type(state, index);
    }

    String typeName(int index) {
        return lua.lua_typename(state, type(index));
    }

    boolean isNull(int index) {
        return type(index) == LUA_TLIGHTUSERDATA && lua.lua_touserdata(state, index) == 0;
    }

    boolean isTrue(int index) {
        return lua.lua_toboolean(state, index) != 0;
    }

    boolean isString(int index) {
        return lua.lua_isstring(state, index) != 0;
    }

    boolean isNumber(int index) {
        return lua.lua_isnumber(state, index) != 0;
    }

    double number(int index) {
        return lua.lua_tonumber(state, index);
    }

    double checkNumber(int index) {
        if (!isNumber(index)) {
            throw new LuaError(index, "number expected, got " + typeName(index));
        }
        return number(index);
    }

    /** Returns a string's own memory, which is valid while it is on the stack. A number becomes a string in place. */
    ByteBuffer view(int index) {
        if (lua.luaJ_todirectbuffer(state, index) instanceof ByteBuffer view) {
            return view;
        }
        throw new LuaError(index, "string expected, got " + typeName(index));
    }

    byte[] bytes(int index) {
        ByteBuffer view = view(index);
        return copy(view, 0, view.capacity());
    }

    /** Returns the start of a string, as text for a message. */
    String text(int index, int maxBytes) {
        ByteBuffer view = view(index);
        return Text.decode(copy(view, 0, Math.min(maxBytes, view.capacity())));
    }

    byte[] copy(ByteBuffer view, int start, int end) {
        if (end - start > MAX_COPY_BYTES) {
            throw new LuaError("a string of more than " + MAX_COPY_BYTES + " bytes is too long for this");
        }
        byte[] bytes = new byte[end - start];
        view.get(start, bytes);
        return bytes;
    }

    void pushNil() {
        lua.lua_pushnil(state);
    }

    /** Pushes {@code cjson.null}. */
    void pushNull() {
        lua.lua_pushlightuserdata(state, 0);
    }

    void pushBoolean(boolean value) {
        lua.lua_pushboolean(state, value ? 1 : 0);
    }

    void pushNumber(double value) {
        lua.lua_pushnumber(state, value);
    }

    void pushCopy(int index) {
        lua.lua_pushvalue(state, index);
    }

    /** Pushes a short ASCII constant. */
    void pushName(String name) {
        lua.lua_pushstring(state, name);
    }

    void pushText(String text) {
        pushBytes(Text.encode(text));
    }

    void pushBytes(byte[] bytes) {
        meter.charge(OBJECT_BYTES + (long) bytes.length);
        if (isPlain(bytes)) {
            lua.lua_pushstring(state, new String(bytes, ISO_8859_1));
            return;
        }
        int pieces = (bytes.length - 1) / PIECE_BYTES + 1;
        reserve(pieces);
        for (int start = 0; start < bytes.length; start += PIECE_BYTES) {
            pushLiteral(bytes, start, Math.min(bytes.length, start + PIECE_BYTES));
        }
        if (pieces > 1) {
            lua.lua_concat(state, pieces);
        }
    }

    void pushTable() {
        meter.charge(OBJECT_BYTES);
        lua.lua_createtable(state, 0, 0);
    }

    /** Pushes a table such as {@code {err = text}}. */
    void pushTagged(String tag, String text) {
        pushTable();
        pushName(tag);
        pushText(text);
        setEntry();
    }

    /** Pops a value into the table beneath it. */
    void setElement(int position) {
        meter.charge(OBJECT_BYTES);
        lua.lua_rawseti(state, -2, position);
    }

    /** Pops a key and a value into the table beneath them. The key must be neither nil nor NaN. */
    void setEntry() {
        meter.charge(OBJECT_BYTES);
        lua.lua_rawset(state, -3);
    }

    /** Pushes an element of a table, and returns its type. */
    int pushElement(int table, int position) {
        meter.charge(OBJECT_BYTES);
        lua.lua_rawgeti(state, table, position);
        return type(-1);
    }

    /** Pushes a field of the table on top if it has that type, and says whether it did. */
    boolean pushField(String name, int type) {
        pushName(name);
        lua.lua_rawget(state, -2);
        if (type(-1) == type) {
            return true;
        }
        pop(1);
        return false;
    }

    /** Replaces the key on top with the table's next key and value, or pops it and returns false. */
    boolean next(int table) {
        meter.charge(OBJECT_BYTES);
        return lua.lua_next(state, table) != 0;
    }

    int countEntries(int table) {
        assert type(table) == LUA_TTABLE;
        int count = 0;
        pushNil();
        while (next(table)) {
            pop(1);
            count++;
        }
        return count;
    }

    /** Pops a value, and returns a number by which to push it again. */
    int keep() {
        return lua.luaL_ref(state, LUA_REGISTRYINDEX);
    }

    void pushKept(int reference) {
        lua.lua_rawgeti(state, LUA_REGISTRYINDEX, reference);
    }

    void release(int reference) {
        lua.luaL_unref(state, LUA_REGISTRYINDEX, reference);
    }

    /** The binding pushes a string as modified UTF-8, which leaves only these bytes as they are. */
    private static boolean isPlain(byte[] bytes) {
        for (byte b : bytes) {
            if (b <= 0) {
                return false;
            }
        }
        return true;
    }

    /** The binding has no {@code lua_pushlstring}, so any other string is the result of a chunk that spells it. */
    private void pushLiteral(byte[] bytes, int start, int end) {
        literal.clear().put(LITERAL_START);
        for (int i = start; i < end; i++) {
            byte b = bytes[i];
            switch (b) {
                case '\n' -> literal.put((byte) '\\').put((byte) 'n');
                case '\r' -> literal.put((byte) '\\').put((byte) 'r');
                case '\'', '\\' -> literal.put((byte) '\\').put(b);
                default -> literal.put(b);
            }
        }
        literal.put((byte) '\'');
        if (lua.luaJ_loadbuffer(state, literal, literal.position(), "=string") != 0
                || lua.lua_pcall(state, 0, 1, 0) != 0) {
            meter.throwIfFailed();
            throw new LuaError("stack overflow");
        }
    }
}
