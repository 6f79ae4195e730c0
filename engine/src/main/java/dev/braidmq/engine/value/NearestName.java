package dev.braidmq.engine.value;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds the name that someone most likely meant. */
public final class NearestName {
    private final String prefix;

    /** The prefix is one that many names have, so that it says nothing of how near two are. */
    public NearestName(String prefix) {
        this.prefix = prefix;
    }

    /** The way out of an unknown name: a question that offers the nearest known one, or else the fallback. */
    public String advice(String unknown, Collection<String> known, String fallback) {
        return nearest(letters(unknown), known)
                .map(name -> "did you mean " + name + "?")
                .orElse(fallback);
    }

    private Optional<String> nearest(String typed, Collection<String> known) {
        return known.stream()
                .filter(name -> isNear(typed, letters(name)))
                .min(Comparator.comparingInt(name -> remoteness(typed, letters(name))));
    }

    /** Of the names that hold all that was typed, a shorter one is no likelier, so the first listed wins. */
    private static int remoteness(String typed, String name) {
        return Math.min(distance(typed, name), name.contains(typed) ? 3 : Integer.MAX_VALUE);
    }

    private static boolean isNear(String typed, String name) {
        boolean overlaps = typed.length() >= 4 && (name.contains(typed) || typed.contains(name));
        return overlaps || distance(typed, name) <= Math.max(2, name.length() / 3);
    }

    private String letters(String name) {
        return name.substring(name.startsWith(prefix) ? prefix.length() : 0)
                .toLowerCase(Locale.ROOT)
                .replaceAll("[^a-z0-9]", "");
    }

    /** Levenshtein's distance, keeping one row of the table. */
    private static int distance(String a, String b) {
        int[] row = IntStream.rangeClosed(0, b.length()).toArray();
        for (int i = 1; i <= a.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= b.length(); j++) {
                int replaced = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[b.length()];
    }
}
