package dev.braidmq.engine.group;

/**
 * What an operator may set on a group.
 *
 * @param enabled whether its members are given messages
 * @param maxRetries how often a message is retried, for members that do not say
 */
public record GroupSettings(boolean enabled, int maxRetries) {
    public static final GroupSettings DEFAULT = new GroupSettings(true, 16);
}
