package dev.braidmq.redis.lua;

import static party.iroiro.luajava.lua51.Lua51Consts.LUA_MINSTACK;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_REGISTRYINDEX;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TLIGHTUSERDATA;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TSTRING;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TTABLE;

import dev.braidmq.engine.value.Text;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import party.iroiro.luajava.lua51.Lua51Natives;

/** The stack of one Lua state, with binary strings. All that is pushed is charged to the meter. */
final class Stack {
    /** How deep tables may nest in anything that is converted. */
    static final int MAX_DEPTH = 200;

    /** The most that one call copies from Lua's memory to Java's. */
    static final int MAX_COPY_BYTES = 32 << 20;

    /** About what a table or a string costs when empty, or an entry in a table. */
    private static final int OBJECT_BYTES = 64;

    private static final int SPARE_SLOTS = 8;
    private static final int MAX_PRESIZED = 1024;

    private final Lua51Natives lua;
    private final long state;
    private final Slots slots;
    private final Meter meter;
    private final Inbox inbox;
    private final RecentStrings recent;
    private final Map<String, Integer> names = new HashMap<>();

    Stack(Lua51Natives lua, long state, Slots slots, Meter meter) {
        this.lua = lua;
        this.state = state;
        this.slots = slots;
        this.meter = meter;
        this.inbox = new Inbox(lua, state);
        this.recent = new RecentStrings(lua, state, inbox);
    }

    int top() {
        return slots.top();
    }

    void setTop(int top) {
        lua.lua_settop(state, top);
    }

    void pop(int count) {
        lua.lua_settop(state, -count - 1);
    }

    /** Makes room for this many values, and a few to work with. */
    void reserve(int count) {
        int wanted = count + SPARE_SLOTS;
        if (top() + wanted > LUA_MINSTACK && lua.lua_checkstack(state, wanted) == 0) {
            throw new LuaError("stack overflow (too many values)");
        }
    }

    int type(int index) {
        return slots.type(index);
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
        return slots.number(index);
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

    /** Returns the length of a string. A number becomes a string in place. */
    long length(int index) {
        return type(index) == LUA_TSTRING ? slots.length(index) : view(index).capacity();
    }

    byte[] bytes(int index) {
        byte[] bytes = newCopy(length(index));
        slots.copy(index, bytes);
        return bytes;
    }

    /** Returns the start of a string, as text for a message. */
    String text(int index, int maxBytes) {
        byte[] bytes = newCopy(Math.min(maxBytes, length(index)));
        slots.copy(index, bytes);
        return Text.decode(bytes);
    }

    byte[] copy(ByteBuffer view, int start, int end) {
        byte[] bytes = newCopy(end - start);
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

    /** Pushes a short ASCII constant, which Lua then keeps. */
    void pushName(String name) {
        Integer reference = names.get(name);
        if (reference == null) {
            lua.lua_pushstring(state, name);
            reference = keep();
            names.put(name, reference);
        }
        pushKept(reference);
    }

    void pushText(String text) {
        pushBytes(Text.encode(text));
    }

    void pushBytes(byte[] bytes) {
        pushBytes(bytes, 0, bytes.length);
    }

    void pushBytes(byte[] bytes, int start, int length) {
        meter.charge(OBJECT_BYTES + (long) length);
        if (length <= RecentStrings.MAX_BYTES) {
            recent.push(bytes, start, length);
            return;
        }
        if (length <= Inbox.MAX_BYTES) {
            inbox.push(bytes, start, length);
            return;
        }
        int pieces = (length - 1) / Inbox.MAX_BYTES + 1;
        reserve(pieces);
        for (int done = 0; done < length; done += Inbox.MAX_BYTES) {
            inbox.push(bytes, start + done, Math.min(Inbox.MAX_BYTES, length - done));
        }
        lua.lua_concat(state, pieces);
    }

    void pushTable() {
        pushTable(0, 0);
    }

    /** Pushes a table with room for so many elements and other entries. */
    void pushTable(int elements, int entries) {
        meter.charge(OBJECT_BYTES);
        lua.lua_createtable(state, Math.min(elements, MAX_PRESIZED), entries);
    }

    /** Pushes a table such as {@code {err = text}}. */
    void pushTagged(String tag, String text) {
        pushTable(0, 1);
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

    private static byte[] newCopy(long length) {
        if (length > MAX_COPY_BYTES) {
            throw new LuaError("a string of more than " + MAX_COPY_BYTES + " bytes is too long for this");
        }
        return new byte[(int) length];
    }
}
