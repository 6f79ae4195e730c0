package dev.braidmq.redis.lua;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RecentStringsTest extends WithScripts {
    /** There are more strings than slots, each comes three times in a row, and the last two have the same hash. */
    @Test
    void aStringIsItselfWhicheverHadItsSlotBefore() {
        assertThat(run("""
                local wrong = 0
                local function check(text)
                  for _ = 1, 3 do
                    if cmsgpack.unpack(cmsgpack.pack(text)) ~= text then wrong = wrong + 1 end
                  end
                end
                for round = 1, 2 do
                  for i = 0, 1500 do check(string.rep('\\0', i % 70) .. i) end
                  check('') check('Aa') check('BB')
                end
                return wrong
                """)).isEqualTo(":0|");
    }
}
