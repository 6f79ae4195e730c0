-- Builds all that a script can reach. Nothing is reachable unless it is named here, and nothing here can be changed.
--
-- A C function is given as it is only if its time and allocation are at most proportional to the heap (see Meter).
-- Any other is wrapped to ask the meter first, or replaced by code that the hook can interrupt.

local java = ...
local check, scan = java.check, java.scan
local error, getmetatable, pcall, rawget, rawset, select = error, getmetatable, pcall, rawget, rawset, select
local setmetatable, tonumber, tostring, type, unpack = setmetatable, tonumber, tostring, type, unpack
local format, rep, sub = string.format, string.rep, string.sub
local concat, insert, remove, sort = table.concat, table.insert, table.remove, table.sort

local SMALL_BYTES = 8192
local NUMBER_BYTES = 512
local SLOT_BYTES = 16
local MAX_INDEX = 2 ^ 30
local READ_ONLY = 'Attempt to modify a readonly table'

local function pick(from, names, into)
  for name in names:gmatch('%S+') do
    into[name] = assert(from[name], name)
  end
  return into
end

local function bad_argument(position, name, reason)
  error(format("bad argument #%d to '%s' (%s)", position, name, reason), 3)
end

local function is_text(value)
  return type(value) == 'string' or type(value) == 'number'
end

local function length(value)
  return type(value) == 'string' and #value or type(value) == 'number' and #tostring(value) or 0
end

-- Lua builds a long string in a buffer and then copies it.
local function reserve(bytes)
  if bytes > SMALL_BYTES then check(2 * bytes) end
end

-- Read-only tables

local frozen = {}

local function freeze(contents)
  local view = setmetatable({}, {
    __index = contents,
    __newindex = function() error(READ_ONLY, 2) end,
    __metatable = false,
  })
  frozen[view] = true
  return view
end

local function check_writable(t, name)
  if type(t) ~= 'table' then bad_argument(1, name, 'table expected, got ' .. type(t)) end
  if frozen[t] then error(READ_ONLY, 0) end
end

-- Tables

local tables = pick(table, 'getn maxn', {})

-- C code casts an index to an int, and loops over any range of them.
local function index(value, position, name)
  local number = tonumber(value)
  if not number then bad_argument(position, name, 'number expected, got ' .. type(value)) end
  if number ~= number or number > MAX_INDEX or number < -MAX_INDEX then bad_argument(position, name, 'out of range') end
  return number - number % (number < 0 and -1 or 1)
end

-- A table with a few far-apart keys can claim any length, so a shift is charged as if every slot were there.
local function reserve_shift(t, position)
  if (#t - position) * SLOT_BYTES > SMALL_BYTES then check((#t - position) * SLOT_BYTES) end
end

function tables.insert(t, ...)
  if select('#', ...) ~= 1 or frozen[t] then
    check_writable(t, 'insert')
    if select('#', ...) == 2 then reserve_shift(t, index((...), 2, 'insert')) end
  end
  insert(t, ...)
end

function tables.remove(t, position)
  check_writable(t, 'remove')
  if position ~= nil then reserve_shift(t, index(position, 2, 'remove')) end
  return remove(t, position)
end

function tables.concat(t, separator, first, last)
  if type(t) ~= 'table' then bad_argument(1, 'concat', 'table expected, got ' .. type(t)) end
  first, last = index(first or 1, 3, 'concat'), index(last or #t, 4, 'concat')
  local bytes, between = 0, length(separator)
  for i = first, last do
    local value = rawget(t, i)
    if value == nil then break end
    bytes = bytes + length(value) + between
  end
  reserve(bytes)
  return concat(t, separator, first, last)
end

-- With no Lua function to call, a sort would never meet the hook.
function tables.sort(t, less)
  check_writable(t, 'sort')
  if less == nil then
    sort(t, function(a, b) return a < b end)
  else
    sort(t, function(a, b) return (less(a, b)) end)
  end
end

-- Strings

local strings = pick(string, 'byte char len lower reverse sub upper', pick(java, 'find match', {}))

function strings.rep(text, count)
  local times = index(count, 2, 'rep')
  reserve(length(text) * times)
  return rep(text, text == '' and 0 or times)
end

function strings.format(template, ...)
  local arguments, bytes = { ... }, length(template)
  for i = 1, select('#', ...) do
    local argument = arguments[i]
    bytes = bytes + NUMBER_BYTES + (type(argument) == 'string' and #argument or 0)
  end
  -- %q spells a byte with up to four.
  reserve(bytes > SMALL_BYTES and java.find(template, 'q', 1, true) and 4 * bytes or bytes)
  return format(template, ...)
end

function strings.gmatch(text, pattern)
  if not is_text(text) then bad_argument(1, 'gmatch', 'string expected, got ' .. type(text)) end
  if not is_text(pattern) then bad_argument(2, 'gmatch', 'string expected, got ' .. type(pattern)) end
  local unanchored, from, limit = sub(pattern, 1, 1) == '^' and '%' .. pattern or pattern, 1, length(text) + 1
  local function advance(first, last, ...)
    from = first and math.max(first, last) + 1 or math.huge
    return ...
  end
  return function()
    if from <= limit then return advance(scan(text, unanchored, from)) end
  end
end

-- Returns a function from a match and its captures to what replaces it.
local function replacer(replacement)
  if type(replacement) == 'function' then
    return function(_, ...) return (replacement(...)) end
  elseif type(replacement) == 'table' then
    return function(_, key) return replacement[key] end
  elseif not is_text(replacement) then
    bad_argument(3, 'gsub', 'string/function/table expected')
  elseif not java.find(replacement, '%', 1, true) then
    return function() return replacement end
  end
  return function(...)
    local captures = { ... }
    return (strings.gsub(replacement, '%%(.)', function(name)
      local number = tonumber(name)
      return not number and name or captures[number + 1] or error('invalid capture index')
    end))
  end
end

function strings.gsub(text, pattern, replacement, most)
  if not is_text(text) then bad_argument(1, 'gsub', 'string expected, got ' .. type(text)) end
  if not is_text(pattern) then bad_argument(2, 'gsub', 'string expected, got ' .. type(pattern)) end
  local replace, limit = replacer(replacement), length(text) + 1
  most = math.min(most == nil and limit or index(most, 4, 'gsub'), sub(pattern, 1, 1) == '^' and 1 or limit)
  local parts, count, copied, from = {}, 0, 0, 1
  local function take(first, last, ...)
    if not first then return false end
    local whole = sub(text, first, last)
    local value = replace(whole, ...) or whole
    if not is_text(value) then error(format('invalid replacement value (a %s)', type(value))) end
    parts[2 * count + 1], parts[2 * count + 2] = sub(text, copied + 1, first - 1), value
    count, copied, from = count + 1, last, math.max(first, last) + 1
    return true
  end
  local found = true
  while found and count < most and from <= limit do
    found = take(scan(text, pattern, from))
  end
  parts[2 * count + 1] = sub(text, copied + 1)
  return tables.concat(parts), count
end

-- Source puts this before the right operand of a concatenation, unless that is a short literal.
local join_guard = setmetatable({}, {
  __concat = function(_, right)
    local kind = type(right)
    if kind == 'string' then
      if #right > SMALL_BYTES then check(#right) end
    elseif kind ~= 'number' and not getmetatable(right) then
      error(format('attempt to concatenate a %s value', kind), 2)
    end
    return right
  end,
  __newindex = function() error(READ_ONLY, 2) end,
  __metatable = false,
})
frozen[join_guard] = true

-- Errors

-- Where a stack is full, the hook itself fails. Asking again once the error is caught covers that too.
local function caught(ok, ...)
  if not ok then check(0) end
  return ok, ...
end

local function with_message(ok, ...)
  local message = not ok and type((...)) == 'table' and rawget((...), 'err')
  if is_text(message) then return false, message end
  return ok, ...
end

-- Lua would run the handler of an error from the hook with the hook off, so it runs afterwards instead.
local function handled(handler, ok, ...)
  if ok then return true, ... end
  return false, (select(2, caught(pcall(handler, (...)))))
end

-- Runs none of the script's code, since the hook may be off.
local function describe_error(problem)
  local line
  for level = 2, 20 do
    local frame = debug.getinfo(level, 'Sl')
    line = line or frame and frame.source == '@user_script' and frame.currentline
  end
  if type(problem) == 'table' then
    local message = rawget(problem, 'err')
    return { err = type(message) == 'string' and message or 'ERR unknown error', line = line }
  end
  local message = tostring(problem)
  local _, place_end = string.find(message, '^sandbox:%d+: ')
  if place_end then message = (line and format('user_script:%d: ', line) or '') .. sub(message, place_end + 1) end
  return { err = 'ERR ' .. message, line = line }
end

-- The redis table

local redis = pick(java, 'call pcall log setresp sha1hex', {
  LOG_DEBUG = 0, LOG_VERBOSE = 1, LOG_NOTICE = 2, LOG_WARNING = 3,
  REPL_NONE = 0, REPL_AOF = 1, REPL_SLAVE = 2, REPL_REPLICA = 2, REPL_ALL = 3,
  REDIS_VERSION = '7.0.15', REDIS_VERSION_NUM = 0x07000f,
  replicate_commands = function() return true end,
  set_repl = function() end,
})

local function is_one_string(...)
  return select('#', ...) == 1 and type((...)) == 'string'
end

function redis.status_reply(...)
  return is_one_string(...) and { ok = (...) } or { err = 'ERR wrong number or type of arguments' }
end

function redis.error_reply(...)
  if not is_one_string(...) then return { err = 'ERR wrong number or type of arguments' } end
  local text = java.match((...), '^%-?(.*)')
  return { err = java.find(text, ' ', 1, true) and text or 'ERR ' .. text }
end

-- Globals

local maths = pick(java, 'random randomseed', {})
pick(math, 'abs acos asin atan atan2 ceil cos cosh deg exp floor fmod frexp huge ldexp log log10 max min modf', maths)
pick(math, 'pi pow rad sin sinh sqrt tan tanh', maths)

local globals = {
  __braid = join_guard,
  bit = freeze(pick(java, 'arshift band bnot bor bswap bxor lshift rol ror rshift tobit tohex', {})),
  cjson = freeze(pick(java, 'decode encode null', {})),
  cmsgpack = freeze(pick(java, 'pack unpack', {})),
  math = freeze(maths),
  redis = freeze(redis),
  string = freeze(strings),
  struct = freeze(java.struct),
  table = freeze(tables),
}
pick(_G, '_VERSION assert error gcinfo getmetatable ipairs next pairs rawequal rawget select setmetatable', globals)
pick(_G, 'tonumber tostring type', globals)

function globals.pcall(...)
  return with_message(caught(pcall(...)))
end

function globals.xpcall(body, handler)
  return handled(handler, caught(pcall(body)))
end

function globals.rawset(t, key, value)
  check_writable(t, 'rawset')
  return rawset(t, key, value)
end

function globals.unpack(t, first, last)
  if first == nil and last == nil then return unpack(t) end
  if type(t) ~= 'table' then bad_argument(1, 'unpack', 'table expected, got ' .. type(t)) end
  first, last = index(first or 1, 2, 'unpack'), index(last or #t, 3, 'unpack')
  if last - first > MAX_INDEX then error('too many results to unpack', 2) end
  return unpack(t, first, last)
end

-- The collector's settings would outlast the script.
function globals.collectgarbage(option)
  return (option == nil or option == 'collect' or option == 'count') and collectgarbage(option) or 0
end

setmetatable(globals, {
  __index = function(_, name)
    error(format("Script attempted to access nonexistent global variable '%s'", tostring(name)), 2)
  end,
})
globals._G = freeze(globals)
debug.setmetatable('', { __index = strings, __metatable = false })

return globals._G, globals, describe_error, debug.sethook, check
