package dev.braidmq.engine.access;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Someone who can log in, unless they have no password. */
public record User(String name, @Nullable PasswordHash password, List<String> tags) {
    public static final String GUEST = "guest";
    public static final String ADMINISTRATOR = "administrator";

    /** May send messages that carry another user's id. */
    public static final String IMPERSONATOR = "impersonator";

    /** Whether these are the credentials that everyone knows, which prove nothing. */
    public static boolean isDefaultLogin(String name, String password) {
        return name.equals(GUEST) && password.equals(GUEST);
    }
}
