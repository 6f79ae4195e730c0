package dev.braidmq.redis.key;

import static dev.braidmq.redis.connection.Flag.ADDS;
import static dev.braidmq.redis.connection.Flag.READ;
import static dev.braidmq.redis.connection.Flag.WRITE;
import static dev.braidmq.redis.connection.KeyPositions.ONE;

import dev.braidmq.engine.keyspace.StringDraft;
import dev.braidmq.engine.keyspace.events.KeyEvent;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.wire.RedisException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** BITFIELD and BITFIELD_RO. All of a command's operations change its string in one edit. */
public final class BitfieldCommands {
    private enum Verb {
        GET,
        SET,
        INCRBY
    }

    private enum Overflow {
        WRAP,
        SAT,
        FAIL
    }

    private record Operation(Verb verb, BitField field, long operand, Overflow overflow) {
        /** Returns the field's next value, or nothing if that does not fit and is to fail. */
        OptionalLong applyTo(long old) {
            // SET takes a negative number for an unsigned field as a very large one.
            BigInteger exact = verb == Verb.SET && !field.isSigned() && operand < 0
                    ? BigInteger.ONE.shiftLeft(64).add(BigInteger.valueOf(operand))
                    : BigInteger.valueOf(operand).add(BigInteger.valueOf(verb == Verb.SET ? 0 : old));
            BigInteger nearest = exact.max(BigInteger.valueOf(field.min())).min(BigInteger.valueOf(field.max()));
            return switch (overflow) {
                case WRAP -> OptionalLong.of(field.wrap(exact.longValue()));
                case SAT -> OptionalLong.of(nearest.longValue());
                case FAIL -> nearest.equals(exact) ? OptionalLong.of(exact.longValue()) : OptionalLong.empty();
            };
        }
    }

    private BitfieldCommands() {}

    public static void addTo(CommandTable table) {
        table.add("bitfield", -2, ONE, BitfieldCommands::run, WRITE, ADDS);
        table.add("bitfield_ro", -2, ONE, BitfieldCommands::run, READ);
    }

    private static void run(Call call) {
        List<Operation> operations = operationsOf(call);
        int writtenLength = operations.stream()
                .filter(operation -> operation.verb != Verb.GET)
                .mapToInt(operation -> operation.field.endByte())
                .max()
                .orElse(0);
        if (writtenLength > 0 && !call.command.is(WRITE)) {
            throw RedisException.error("BITFIELD_RO only supports the GET subcommand");
        }
        StringDraft string = call.keys().strings().draft(call.key(1));
        boolean grew = string.growTo(writtenLength);
        boolean changed = false;
        call.reply.array(operations.size());
        for (Operation operation : operations) {
            long old = operation.field.read(string);
            OptionalLong next = operation.verb == Verb.GET ? OptionalLong.of(old) : operation.applyTo(old);
            if (next.isEmpty()) {
                call.reply.nil();
                continue;
            }
            call.reply.integer(operation.verb == Verb.INCRBY ? next.getAsLong() : old);
            if (operation.verb != Verb.GET && (grew || next.getAsLong() != old)) {
                operation.field.write(string, next.getAsLong());
                changed = true;
            }
        }
        if (grew || changed) {
            StringCommands.save(call, string);
        }
        if (changed) {
            call.emit(KeyEvent.SETBIT);
        }
    }

    private static List<Operation> operationsOf(Call call) {
        List<Operation> operations = new ArrayList<>();
        Overflow overflow = Overflow.WRAP;
        for (int at = 2; at < call.count(); ) {
            int left = call.count() - at;
            if (call.is(at, "overflow") && left >= 2) {
                overflow = overflow(call.word(at + 1));
                at += 2;
            } else if (call.is(at, "get") && left >= 3) {
                operations.add(new Operation(Verb.GET, BitField.typed(call, at + 1), 0, overflow));
                at += 3;
            } else if ((call.is(at, "set") || call.is(at, "incrby")) && left >= 4) {
                Verb verb = call.is(at, "set") ? Verb.SET : Verb.INCRBY;
                operations.add(new Operation(verb, BitField.typed(call, at + 1), call.integer(at + 3), overflow));
                at += 4;
            } else {
                throw RedisException.syntax();
            }
        }
        return operations;
    }

    private static Overflow overflow(String word) {
        return switch (word) {
            case "wrap" -> Overflow.WRAP;
            case "sat" -> Overflow.SAT;
            case "fail" -> Overflow.FAIL;
            default -> throw RedisException.error("Invalid OVERFLOW type specified");
        };
    }
}
