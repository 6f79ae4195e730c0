"""Draws scripts that pass random values through struct, cjson, cmsgpack, concatenation and redis.call."""

import random

from resp import Request

NUMBERS = """0 1 -1 2 3 127 128 -129 255 256 65535 65536 -32769 0.5 -2.75 0.1 1e-7 2^31 -2^31-1 2^32 1767225600000
    99999999999999 1e14 -1e14 123456789012345678 2^53 2^63 -2^63 1e19 1e100""".split()
STRUCT_NUMBERS = "b B h H i I l L T f d i1 I2 i3 I5 i8 I9 i16".split()
STRUCT_STRINGS = "s c c2 c0 Bc0 Lc0".split()
STRUCT_SETTINGS = ["<", ">", "!", "!2", "!4", "x", " "] * 4 + ["!3", "i33", "q", "%", "c9999999999"]
FIELDS = ["a", "id", "delay", "keepJobs", "x/y", "\\255"]
COMMANDS = [
    "'SET', 'k', {0}", "'GET', 'k'", "'APPEND', 'k', {0}", "'HSET', 'h', {0}, {1}", "'HMGET', 'h', {0}, {1}, 'a'",
    "'RPUSH', 'l', {0}, {1}, ARGV[1]", "'LRANGE', 'l', 0, -1", "'LPOP', 'l', 2", "'ZADD', 'z', {n}, {0}",
    "'ZRANGE', 'z', 0, -1, 'WITHSCORES'", "'TYPE', KEYS[1]", "'LLEN', 'k'", "'XADD', 's', '1-*', {0}, {1}",
    "'XRANGE', 's', '-', '+'"]

# A reply would cut a number's fraction.
EXACTLY = ("local function exactly(...) local t = {...} for i, v in ipairs(t) do "
           "if type(v) == 'number' then t[i] = v ~= v and 'nan' or ('%.17g'):format(v) end end return t end ")


class ScriptDrawer:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)

    def draw(self) -> Request:
        kind = self.random.choice([self.packing, self.unpacking, self.encoding, self.joining, self.calling])
        return [b"EVAL", kind().encode(), b"1", b"k", self.random.randbytes(self.random.choice([0, 3, 40, 40, 70_000]))]

    def packing(self) -> str:
        layout, values = self.struct()
        packed = f"local s = struct.pack({', '.join([layout] + values)}) "
        return self.random.choice([
            f"{packed}return s", f"{EXACTLY}{packed}return exactly(struct.unpack({layout}, s))",
            f"local n = struct.size({layout}) return n"])

    def unpacking(self) -> str:
        position = self.random.choice(["", "", ", 1", ", 2", ", 7", ", 0", ", 41", ", 'x'"])
        return f"{EXACTLY}return exactly(struct.unpack({self.struct()[0]}, ARGV[1]{position}))"

    def encoding(self) -> str:
        steps = self.random.choice([
            "cjson.encode(v)", "cmsgpack.pack(v, ARGV[1])", "cmsgpack.pack(cjson.decode(cjson.encode(v)))",
            "cjson.encode(cmsgpack.unpack(cmsgpack.pack(v)) or nil)"])
        return f"local v = {self.value(3)} local s = {steps} return s"

    def joining(self) -> str:
        operands = [self.string(), self.string(), "ARGV[1]", f"({self.number()})", "'2' * 3", "'4' --[[ ]] + 1"]
        return "return " + " .. ".join(self.random.choices(operands, k=self.random.randint(2, 5)))

    def calling(self) -> str:
        words = self.random.choice(COMMANDS).format(self.scalar(), self.scalar(), n=self.number())
        return f"redis.setresp({self.random.choice([2, 3])}) return {{redis.pcall({words}), {self.value(2)}}}"

    def struct(self) -> tuple[str, list[str]]:
        options = self.random.choices(STRUCT_NUMBERS * 3 + STRUCT_STRINGS * 4 + STRUCT_SETTINGS,
                                      k=self.random.randint(1, 5))
        values = []
        for option in options:
            if option in STRUCT_NUMBERS:
                values.append(self.number())
            elif option in STRUCT_STRINGS:
                string = self.string()
                values += [f"#{string}", string] if len(option) == 3 else [string]
        return f"'{''.join(options)}'", values[:-1] if self.random.random() < 0.05 else values

    def value(self, depth: int) -> str:
        kind = self.random.randrange(5 if depth else 3)
        count = self.random.randrange(5)
        if kind == 3:
            return "{" + ", ".join(self.value(depth - 1) for _ in range(count)) + "}"
        if kind == 4:
            fields = self.random.sample(FIELDS, count)
            return "{" + ", ".join(f"['{field}'] = {self.value(depth - 1)}" for field in fields) + "}"
        return self.scalar() if kind else self.random.choice(["true", "false", "cjson.null"])

    def scalar(self) -> str:
        return self.random.choice([self.number, self.string])()

    def number(self) -> str:
        return self.random.choice(NUMBERS)

    def string(self) -> str:
        codes = self.random.choices(b'ab1 "/\\\n\t\0\x1f\x7f\x80\xc3\xa9\xff', k=self.random.choice([0, 1, 2, 5, 40]))
        return "'" + "".join(f"\\{code:03}" for code in codes) + "'"
