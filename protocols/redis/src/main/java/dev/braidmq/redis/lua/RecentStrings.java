package dev.braidmq.redis.lua;

import static party.iroiro.luajava.lua51.Lua51Consts.LUA_REGISTRYINDEX;

import java.util.Arrays;
import party.iroiro.luajava.lua51.Lua51Natives;

/**
 * Keeps in Lua's registry the short strings that are pushed again and again, such as a script's keys and the names of fields.
 * Pushing one of them takes one crossing where the {@link Inbox} takes four, and leaves no garbage.
 */
final class RecentStrings {
    static final int MAX_BYTES = 64;

    private static final int SLOT_BITS = 9;
    private static final int SLOTS = 1 << SLOT_BITS;
    private static final byte[] EMPTY = {};

    private final Lua51Natives lua;
    private final long state;
    private final Inbox inbox;
    private final byte[][] strings = new byte[SLOTS][];
    private final int[] references = new int[SLOTS];

    /** The hash of the string that last missed each slot. It gets the slot by missing twice in a row. */
    private final int[] candidates = new int[SLOTS];

    RecentStrings(Lua51Natives lua, long state, Inbox inbox) {
        this.lua = lua;
        this.state = state;
        this.inbox = inbox;
        for (int slot = 0; slot < SLOTS; slot++) {
            inbox.push(EMPTY, 0, 0);
            strings[slot] = EMPTY;
            references[slot] = lua.luaL_ref(state, LUA_REGISTRYINDEX);
        }
    }

    /** Needs three free slots on the stack. */
    void push(byte[] bytes, int start, int length) {
        int hash = length;
        for (int i = start; i < start + length; i++) {
            hash = 31 * hash + bytes[i];
        }
        int slot = (hash * 0x9E3779B9) >>> (Integer.SIZE - SLOT_BITS);
        if (Arrays.equals(strings[slot], 0, strings[slot].length, bytes, start, start + length)) {
            candidates[slot] = hash;
            lua.lua_rawgeti(state, LUA_REGISTRYINDEX, references[slot]);
            return;
        }
        inbox.push(bytes, start, length);
        if (candidates[slot] == hash) {
            lua.lua_pushvalue(state, -1);
            lua.lua_rawseti(state, LUA_REGISTRYINDEX, references[slot]);
            strings[slot] = Arrays.copyOfRange(bytes, start, start + length);
        }
        candidates[slot] = hash;
    }
}
