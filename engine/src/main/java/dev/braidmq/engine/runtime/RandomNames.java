package dev.braidmq.engine.runtime;

import java.util.Base64;
import java.util.random.RandomGenerator;

/** Makes names that nobody can guess. */
public final class RandomNames {
    private final RandomGenerator random;

    public RandomNames(RandomGenerator random) {
        this.random = random;
    }

    public String next(String prefix) {
        byte[] bytes = new byte[16];
        random.nextBytes(bytes);
        return prefix + Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
