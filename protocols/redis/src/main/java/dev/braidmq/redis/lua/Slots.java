package dev.braidmq.redis.lua;

import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TSTRING;

import java.nio.ByteBuffer;
import party.iroiro.luajava.lua51.Lua51Natives;

/** Reads the values on Lua's stack through the binding. {@link DirectSlots} gives the same answers sooner. */
class Slots {
    @FunctionalInterface
    interface Choice {
        Slots of(Lua51Natives lua, long state);
    }

    private final Lua51Natives lua;
    private final long state;

    Slots(Lua51Natives lua, long state) {
        this.lua = lua;
        this.state = state;
    }

    int top() {
        return lua.lua_gettop(state);
    }

    int type(int index) {
        return lua.lua_type(state, index);
    }

    /** Returns 0 for what is neither a number nor a string that spells one. */
    double number(int index) {
        return lua.lua_tonumber(state, index);
    }

    /** The value must be a string. */
    long length(int index) {
        assert type(index) == LUA_TSTRING;
        return lua.lua_objlen(state, index);
    }

    /** Fills an array from the start of a string that is at least as long. */
    void copy(int index, byte[] bytes) {
        ((ByteBuffer) lua.luaJ_todirectbuffer(state, index)).get(bytes);
    }
}
