package dev.braidmq.redis.lua;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TNONE;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TSTRING;

import io.netty.util.internal.PlatformDependent;
import org.junit.jupiter.api.Test;
import party.iroiro.luajava.lua51.Lua51;
import party.iroiro.luajava.lua51.Lua51Natives;

class SlotsTest extends WithScripts {
    @Test
    void directSlotsReadWhatTheBindingDoesAfterTheStackHasMoved() {
        assumeTrue(PlatformDependent.hasUnsafe() && PlatformDependent.addressSize() == Long.BYTES);
        try (Lua51 owner = NativeLibrary.newState()) {
            Lua51Natives lua = (Lua51Natives) owner.getLuaNatives();
            Slots bound = new Slots(lua, owner.getPointer());
            Slots direct = DirectSlots.wherePossible(lua, owner.getPointer());
            owner.openLibraries();
            owner.setTop(0);
            owner.run("return nil, true, -0.5, '', '12', 'a\\0\\255', ('x'):rep(1e5), {}, type");
            lua.lua_checkstack(owner.getPointer(), 5000);

            assertThat(direct).isInstanceOf(DirectSlots.class);
            assertThat(direct.top()).isEqualTo(9);
            for (int index = 1; index <= 9; index++) {
                assertThat(describe(direct, index)).isEqualTo(describe(bound, index));
                assertThat(describe(direct, -index)).isEqualTo(describe(bound, -index));
            }
            assertThat(direct.type(10)).isEqualTo(LUA_TNONE);
            assertThatThrownBy(() -> direct.length(3)).isInstanceOf(IllegalArgumentException.class);
            assertThatThrownBy(() -> direct.copy(5, new byte[3])).isInstanceOf(IndexOutOfBoundsException.class);
        }
    }

    @Test
    void scriptsRunThroughTheBindingAlone() {
        scripts = new Scripts(ROOMY, new ThreadClock(), Slots::new);

        assertThat(run("return {redis.call('x', 'a\\0' .. ARGV[1]), 2, cjson.encode({'', 0.5}), {ok = 'fine'}}"))
                .isEqualTo("*4|$3|a\0a|:2|$8|[\"\",0.5]|+fine|");
    }

    private static Object[] describe(Slots slots, int index) {
        byte[] bytes = new byte[slots.type(index) == LUA_TSTRING ? (int) slots.length(index) : 0];
        if (bytes.length > 0) {
            slots.copy(index, bytes);
        }
        return new Object[] {slots.type(index), slots.number(index), bytes};
    }
}
