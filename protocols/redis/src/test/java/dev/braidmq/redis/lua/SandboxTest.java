package dev.braidmq.redis.lua;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SandboxTest extends WithScripts {
    private static final String MEGABYTE = "local s = ('x'):rep(2^20) ";

    /** A table whose length is 2^29, though it holds 30 values. */
    private static final String HOLLOW =
            "local t = {a=0, b=0, c=0, d=0, e=0, f=0, g=0, h=0, i=0, j=0, k=0, l=0, m=0, n=0,"
                    + " o=0, p=0, q=0, r=0, s=0, t=0, u=0, v=0, w=0, x=0, y=0, z=0, A=0, B=0, C=0, D=0, E=0, F=0, G=0}"
                    + " for i = 0, 29 do t[2^i] = 1 end ";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "java",
                "io",
                "os",
                "debug",
                "package",
                "require",
                "module",
                "dofile",
                "loadfile",
                "load",
                "loadstring",
                "getfenv",
                "setfenv",
                "newproxy",
                "coroutine",
                "print",
                "__jthrowable__"
            })
    void nothingLeadsOutside(String name) {
        assertThat(run("return " + name)).contains("nonexistent global variable '" + name + "'");
    }

    @Test
    void bytecodeIsNeitherMadeNorRun() {
        assertThat(run("return string.dump == nil and ('').dump == nil")).isEqualTo(":1|");
        assertThat(run("\033LuaQ")).contains("it is bytecode");
        assertThat(run("#!lua\n\033LuaQ")).contains("Error compiling script");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "mark = 1",
                "_G.KEYS = 1",
                "string.mark = 1",
                "struct.pack = 1",
                "rawset(string, 'mark', 1)",
                "rawset(_G['__bra' .. 'id'], 'mark', 1)",
                "table.insert(redis, 1)",
                "table.insert(redis, 1, 1)",
                "setmetatable(_G, nil)",
                "setmetatable(math, {})",
                "getmetatable('').__index.mark = 1",
                "getmetatable(_G).__index.mark = 1",
                "setmetatable(cjson.null, {})",
                "local __braid = ''"
            })
    void nothingSharedCanBeChanged(String script) {
        assertThat(run(script)).startsWith("-ERR");
    }

    @Test
    void noSettingOutlastsItsScript() {
        String seeded = run("math.randomseed(1) return math.random(1e9)");
        run("math.randomseed(1) redis.setresp(3) collectgarbage('stop') KEYS.mark = 1");

        assertThat(run("return math.random(1e9)")).isNotEqualTo(seeded);
        assertThat(run("return {true, KEYS.mark}")).isEqualTo("*1|:1|");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "while true do end",
                "local function f() return f() end f()",
                "while true do pcall(function() while true do end end) end",
                "while true do xpcall(function() while true do end end, function() while true do end end) end",
                "xpcall(error, function() while true do end end)",
                "local function f() while true do pcall(f) end end f()",
                "local function f() f() end while true do pcall(f) end",
                "while true do redis.pcall('x') end",
                "string.find(('a'):rep(100), ('a*'):rep(30) .. 'b')",
                "pcall(string.match, ('a'):rep(1e5), '(.-)(.-)(.-)b')",
                "string.gsub(('a'):rep(100), ('a?'):rep(90) .. ('a'):rep(90) .. 'b', '')",
                "for _ in ('('):rep(1e6):gmatch('%b()') do end",
                "string.find(('a'):rep(4e6), ('a'):rep(2e6) .. 'b', 1, true)",
                "local s, t = ('x'):rep(2^22), {} for i = 1, 1e5 do t[i] = s end table.sort(t)",
                "local s = ('\\0'):rep(2^20) while s <= s do end",
                "while true do collectgarbage() end",
                "local t = {} for i = 1, 100 do t = {t, t} end return t"
            })
    void aRunawayIsStopped(String script) {
        limit(new ScriptLimits(Duration.ofMillis(50), 64 << 20));

        assertThat(run(script)).startsWith("-ERR the script was stopped because it ran for more than 50 ms");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "local t = {} for i = 1, 1e9 do t[i] = i end",
                "local t while true do t = {t} end",
                "local s = 'x' while true do s = s .. s .. s .. s .. s .. s .. s .. s end",
                "local s = 'x' local t = setmetatable({}, {__add = function() return s end})"
                        + " while true do s = s .. '1' + t .. '1' --[[ ]] + t .. '1' + t .. '1' + t .. '1' + t end",
                "pcall(string.rep, 'x', 2^30) return 1",
                MEGABYTE + "return s..s..s..s..s..s..s..s..s..s..s..s..s..s..s..s..s..s..s..s",
                MEGABYTE + "local t = {} for i = 1, 1e9 do t[i] = s .. i end",
                MEGABYTE + "local t = {} for i = 1, 1e9 do t[i] = s:sub(i) end",
                MEGABYTE + "local t = {} for i = 1, 5000 do t[i] = s end return table.concat(t)",
                MEGABYTE + "local t = {} for i = 1, 5000 do t[i] = '' end return table.concat(t, s)",
                MEGABYTE + "local t = {} for i = 1, 5000 do t[i] = s end return ('%s'):rep(5000):format(unpack(t))",
                MEGABYTE + "return ('x'):rep(5000):gsub('.', s)",
                MEGABYTE + "return s:gsub('.+', ('%0'):rep(5000))",
                MEGABYTE + "local t = {} for i = 1, 1e9 do t[i] = redis.call('x', i .. s) end",
                "return cjson.decode('[' .. ('{},'):rep(1e6) .. '1]')",
                "return cmsgpack.unpack('\\221\\0\\32\\0\\0' .. ('\\144'):rep(2^21))",
                HOLLOW + "table.insert(t, 1, 0)",
                HOLLOW + "table.remove(t, 1)",
                "table.insert({}, -2^30, 0)"
            })
    void aGluttonIsStopped(String script) {
        limit(new ScriptLimits(Duration.ofMinutes(1), 8 << 20));

        assertThat(run(script)).startsWith("-ERR the script was stopped because it needed more than 8388608 bytes");
        assertThat(run("return collectgarbage('count') < 4096")).isEqualTo(":1|");
    }

    @Test
    void timeInWhichTheThreadDoesNotRunDoesNotCount() {
        AtomicLong cpuNanos = new AtomicLong();
        scripts.close();
        scripts = new Scripts(new ScriptLimits(Duration.ofNanos(1), 8 << 20), cpuNanos::get, Slots::new);
        String script = "redis.call('x') for i = 1, 1e5 do end return 1";

        assertThat(run(script)).isEqualTo(":1|");

        caller = (request, reply) -> reply.integer(cpuNanos.addAndGet(2));
        assertThat(run(script)).contains("--redis-script-timeout");
    }

    @Test
    void scriptsInQuickSuccessionShareAReadingOfTheCpuClock() {
        AtomicLong readings = new AtomicLong();
        scripts = new Scripts(new ScriptLimits(Duration.ofDays(1), 8 << 20), readings::incrementAndGet, Slots::new);

        for (int i = 0; i < 10; i++) {
            assertThat(run("return 1")).isEqualTo(":1|");
        }

        assertThat(readings).hasValue(1);
    }

    @Test
    void anErrorOfTheJvmComesOutAsItIsWhateverTheScriptCatches() {
        Error error = new InternalError("in a command");
        caller = (request, reply) -> {
            throw error;
        };

        assertThatThrownBy(() -> run("pcall(redis.pcall, 'x') return 1")).isSameAs(error);
    }

    @Test
    void theHookStaysCloseBetweenAskingAndAllocating() {
        assertThat(run("local s = ('x'):rep(2^24) local t = {s..1, s..2, s..3, s..4, s..5, s..6, s..7, s..8}"))
                .contains("--redis-script-memory");
    }

    @Test
    void garbageDoesNotCount() {
        limit(new ScriptLimits(Duration.ofMinutes(1), 8 << 20));

        assertThat(run(MEGABYTE + "local t for i = 1, 100 do t = s .. i end return #t"))
                .isEqualTo(":1048579|");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "local function f() return 1 + f() end f()",
                "local t = setmetatable({}, {__index = function(t, k) return t[k + 1] end}) return t[1]",
                "local function f() return (('a'):gsub('.', f)) end f()",
                "return ('a'):rep(3e5):find(('a?'):rep(3e5))",
                "return unpack({}, -2^31, 2^31 - 1)",
                "return unpack({}, -2^30, 2^30)",
                HOLLOW + "return unpack(t)",
                "local t = {} t[1] = t return t",
                "local t = {} t.map = {a = t} return t",
                "local e, t = {err = ('x'):rep(1e4)}, {} for i = 1, 1e5 do t[i] = e end return t",
                "local t = {} t[1] = t return cjson.encode(t)",
                "return cjson.decode(('['):rep(1e5))",
                "return cmsgpack.unpack(('\\145'):rep(1e5))",
                "return cmsgpack.unpack(('\\1'):rep(1e5))",
                "return cmsgpack.unpack('\\129\\192\\1')",
                "error(setmetatable({}, {__index = function() while true do end end}))",
                MEGABYTE + "local t = {} for i = 1, 5000 do t[i] = s end return t",
                MEGABYTE + "local t = {} for i = 1, 5000 do t[i] = s end return cjson.encode(t)",
                MEGABYTE + "local t = {} for i = 1, 5000 do t[i] = s end return cmsgpack.pack(t)",
                MEGABYTE
                        + "local t = {} for i = 1, 5000 do t[i] = s end return struct.pack(('s'):rep(5000), unpack(t))",
                MEGABYTE + "return struct.pack(('x'):rep(1e7))",
                MEGABYTE + "return struct.unpack(('b'):rep(1e6), s)",
                MEGABYTE + "local t = {} for i = 1, 5000 do t[i] = s end return redis.call(unpack(t))"
            })
    void whatIsTooDeepOrTooLargeIsAnError(String script) {
        assertThat(run(script)).startsWith("-ERR");
        assertThat(run("return 1")).isEqualTo(":1|");
    }

    @Test
    void theCompilerIsGivenNothingTooHard() {
        assertThat(run("return " + "(".repeat(100_000))).contains("too many syntax levels");
        assertThat(run("return a" + " or a".repeat(60_000))).contains("more than 10000 of and, or");
        assertThat(run(" ".repeat(Source.MAX_BYTES + 1))).contains("pass data as arguments");
    }
}
