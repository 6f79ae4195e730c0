package dev.braidmq.redis.lua;

import static party.iroiro.luajava.lua51.Lua51Consts.LUA_REGISTRYINDEX;

import java.nio.ByteBuffer;
import java.util.UUID;
import party.iroiro.luajava.lua51.Lua51Natives;

/**
 * Makes Lua strings of any bytes. The binding has no {@code lua_pushlstring}, so they are written over the end of one long
 * string, from which {@code string.sub} cuts them. No script can reach that string, nor make its equal, as it begins with
 * a secret.
 */
final class Inbox {
    static final int MAX_BYTES = 64 << 10;

    private final Lua51Natives lua;
    private final long state;
    private final ByteBuffer memory;
    private final int string;
    private final int cut;

    /** Lua's string library must be open. */
    Inbox(Lua51Natives lua, long state) {
        this.lua = lua;
        this.state = state;
        lua.lua_pushstring(state, UUID.randomUUID() + " ".repeat(MAX_BYTES));
        memory = (ByteBuffer) lua.luaJ_todirectbuffer(state, -1);
        lua.lua_getfield(state, -1, "sub");
        cut = lua.luaL_ref(state, LUA_REGISTRYINDEX);
        string = lua.luaL_ref(state, LUA_REGISTRYINDEX);
    }

    /** Needs three free slots. */
    void push(byte[] bytes, int start, int length) {
        int from = memory.capacity() - length;
        memory.put(from, bytes, start, length);
        lua.lua_rawgeti(state, LUA_REGISTRYINDEX, cut);
        lua.lua_rawgeti(state, LUA_REGISTRYINDEX, string);
        lua.lua_pushnumber(state, from + 1);
        if (lua.lua_pcall(state, 2, 1, 0) != 0) {
            throw new LuaError("stack overflow");
        }
    }
}
