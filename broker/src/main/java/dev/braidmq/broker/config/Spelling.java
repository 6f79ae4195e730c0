package dev.braidmq.broker.config;

import dev.braidmq.engine.value.NearestName;
import java.util.Collection;

/** Advice on a misspelt flag, variable or command. */
public final class Spelling {
    private Spelling() {}

    /** The way out of an unknown name: a question that offers the nearest known one, or else the fallback. */
    public static String advice(String unknown, Collection<String> known, String fallback) {
        return new NearestName(Setting.VARIABLE_PREFIX).advice(unknown, known, fallback);
    }
}
