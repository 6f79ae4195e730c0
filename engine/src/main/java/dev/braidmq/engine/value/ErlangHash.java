package dev.braidmq.engine.value;

import org.jspecify.annotations.Nullable;

/**
 * The fractions that Erlang draws for a value: those of the generator xorshift1024*, seeded with a whole number itself, or
 * with the {@code phash2} of anything else. That is Bob Jenkins's hash of 1996, with a start of its own for each type.
 */
public final class ErlangHash {
    private static final int GOLDEN_RATIO = 0x9E37_79B9;
    private static final int FLOAT_START = 0x6A99_B4AC;
    private static final int BINARY_START = 0x08D1_2E65;
    private static final int BLOCK_BYTES = 12;
    private static final int SEED_MASK = (1 << 21) - 1;

    // The hashes of three atoms.
    private static final int UNDEFINED = 45_914_356;
    private static final int TRUE = 506_293;
    private static final int FALSE = 7_111_573;

    private final long[] state = new long[16];
    private int at;

    /** An array, a table or a decimal counts as its text, since a {@link Value} lacks the types that Erlang would hash. */
    public ErlangHash(@Nullable Value value) {
        long key = (keyOf(value) & SEED_MASK) + 1;
        long seed = (((key * 2_097_131) & SEED_MASK) << 43)
                | (((key * 2_097_133) & SEED_MASK) << 22)
                | (((key * 2_097_143) & SEED_MASK) << 1)
                | 1;
        for (int i = state.length - 1; i >= 0; i--) {
            seed ^= seed >>> 12;
            seed ^= seed << 25;
            seed ^= seed >>> 27;
            state[i] = seed * 2_685_821_657_736_338_717L;
        }
    }

    /** Returns the next one, from 0 to 1. */
    public double nextFraction() {
        long older = state[at];
        at = (at + 1) % state.length;
        long newer = state[at] ^ (state[at] << 31);
        state[at] = newer ^ (newer >>> 11) ^ older ^ (older >>> 30);
        long unsigned = state[at] * 1_181_783_497_276_652_981L;
        return (double) (unsigned >>> 11) * 0x1p-53 + (double) (unsigned & 0x7FF) * 0x1p-64;
    }

    private static long keyOf(@Nullable Value value) {
        if (value == null || value instanceof Value.Nothing) {
            return UNDEFINED;
        } else if (value instanceof Value.Flag flag) {
            return flag.value() ? TRUE : FALSE;
        } else if (value instanceof Value.Whole whole) {
            return whole.value();
        } else if (value instanceof Value.Time time) {
            return time.epochSeconds() * 1000;
        } else if (value instanceof Value.Real real) {
            long bits = real.value() == 0 ? 0 : Double.doubleToLongBits(real.value());
            return mix(new int[] {FLOAT_START + (int) (bits >>> 32), FLOAT_START + (int) bits, 0});
        }
        return hashOf(Text.encode(value.show()));
    }

    private static int hashOf(byte[] bytes) {
        if (bytes.length == 0) {
            return BINARY_START;
        }
        int[] words = {GOLDEN_RATIO, GOLDEN_RATIO, BINARY_START};
        int tail = bytes.length - bytes.length % BLOCK_BYTES;
        for (int i = 0; i < bytes.length; i++) {
            int place = i % BLOCK_BYTES;
            // In the last block, the lowest byte of the third word is left to the length.
            place += i >= tail && place >= 8 ? 1 : 0;
            words[place / 4] += (bytes[i] & 0xFF) << (8 * (place % 4));
            if (i % BLOCK_BYTES == BLOCK_BYTES - 1) {
                mix(words);
            }
        }
        words[2] += bytes.length;
        return mix(words);
    }

    /** Stirs three words, and returns the last. */
    private static int mix(int[] words) {
        round(words, 13, 8, 13);
        round(words, 12, 16, 5);
        round(words, 3, 10, 15);
        return words[2];
    }

    private static void round(int[] words, int first, int second, int third) {
        words[0] = (words[0] - words[1] - words[2]) ^ (words[2] >>> first);
        words[1] = (words[1] - words[2] - words[0]) ^ (words[0] << second);
        words[2] = (words[2] - words[0] - words[1]) ^ (words[1] >>> third);
    }
}
