package dev.braidmq.engine.access;

import dev.braidmq.engine.pattern.NamePattern;
import java.util.List;

/** What one user may do in one vhost: a pattern of names for each right. An empty pattern grants nothing. */
public record Permission(NamePattern configure, NamePattern write, NamePattern read) {
    public static final Permission ALL = of(".*", ".*", ".*");

    public enum Right {
        CONFIGURE,
        WRITE,
        READ
    }

    /** Throws IllegalArgumentException for a pattern that is not one. */
    public static Permission of(String configure, String write, String read) {
        return new Permission(NamePattern.of(configure), NamePattern.of(write), NamePattern.of(read));
    }

    /** Whether its patterns were stored with Java's meaning. All three are, or none. */
    public boolean isJava() {
        return configure.isJava();
    }

    public boolean grants(Right right, String name) {
        NamePattern pattern = patternOf(right);
        return !pattern.source().isEmpty() && pattern.matches(name);
    }

    /** Whether a right's pattern is one of the usual ways to say every name. */
    public boolean grantsAll(Right right) {
        return List.of(".*", "^.*", "^.*$").contains(patternOf(right).source());
    }

    public NamePattern patternOf(Right right) {
        return switch (right) {
            case CONFIGURE -> configure;
            case WRITE -> write;
            case READ -> read;
        };
    }
}
