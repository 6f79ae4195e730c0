package dev.braidmq.redis.lua;

import static io.netty.util.internal.PlatformDependent.getInt;
import static io.netty.util.internal.PlatformDependent.getLong;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TNONE;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TNUMBER;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TSTRING;

import io.netty.util.internal.PlatformDependent;
import party.iroiro.luajava.lua51.Lua51Natives;

/**
 * Reads the values on Lua's stack where they lie. Through the binding, each argument of a command takes three crossings
 * and a new buffer. This never writes, and keeps no address but the state's, as Lua moves its stack.
 *
 * <pre>
 * lua_State   16: address of the first free slot   24: address of the running function's first slot
 * slot         0: a number, or a string's address   8: type        (16 bytes)
 * string      16: length                           24: the bytes
 * </pre>
 */
final class DirectSlots extends Slots {
    private static final int STATE_TOP = 16;
    private static final int STATE_BASE = 24;
    private static final int SLOT_TYPE = 8;
    private static final int SLOT_BYTES = 16;
    private static final int STRING_LENGTH = 16;
    private static final int STRING_BYTES = 24;

    private final long state;

    private DirectSlots(Lua51Natives lua, long state) {
        super(lua, state);
        this.state = state;
    }

    /** Returns direct slots if this JVM may read native memory and Lua's is laid out as drawn, or else the binding's. */
    static Slots wherePossible(Lua51Natives lua, long state) {
        if (PlatformDependent.hasUnsafe() && PlatformDependent.addressSize() == Long.BYTES) {
            DirectSlots slots = new DirectSlots(lua, state);
            lua.lua_pushnumber(state, Math.PI);
            lua.lua_pushstring(state, "Lua");
            // Each step vouches for the address that the next one follows.
            boolean fits = slots.top() == lua.lua_gettop(state)
                    && slots.type(-2) == LUA_TNUMBER
                    && slots.number(-2) == Math.PI
                    && slots.type(-1) == LUA_TSTRING
                    && slots.length(-1) == 3
                    && PlatformDependent.getByte(slots.string(-1) + STRING_BYTES) == 'L';
            lua.lua_settop(state, -3);
            if (fits) {
                return slots;
            }
        }
        return new Slots(lua, state);
    }

    @Override
    int top() {
        return (int) ((getLong(state + STATE_TOP) - getLong(state + STATE_BASE)) / SLOT_BYTES);
    }

    @Override
    int type(int index) {
        long slot = slot(index);
        return slot == 0 ? LUA_TNONE : getInt(slot + SLOT_TYPE);
    }

    @Override
    double number(int index) {
        return type(index) == LUA_TNUMBER ? Double.longBitsToDouble(getLong(slot(index))) : super.number(index);
    }

    @Override
    long length(int index) {
        return getLong(string(index) + STRING_LENGTH);
    }

    @Override
    void copy(int index, byte[] bytes) {
        if (bytes.length > length(index)) {
            throw new IndexOutOfBoundsException(bytes.length);
        }
        PlatformDependent.copyMemory(string(index) + STRING_BYTES, bytes, 0, bytes.length);
    }

    private long string(int index) {
        if (type(index) != LUA_TSTRING) {
            throw new IllegalArgumentException("slot " + index + " holds no string");
        }
        return getLong(slot(index));
    }

    /** Returns 0 for an index that is outside the running function's part of the stack. */
    private long slot(int index) {
        long base = getLong(state + STATE_BASE);
        long top = getLong(state + STATE_TOP);
        long slot = index > 0 ? base + (index - 1L) * SLOT_BYTES : top + (long) index * SLOT_BYTES;
        return slot >= base && slot < top ? slot : 0;
    }
}
