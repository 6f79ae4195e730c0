package dev.braidmq.spring;

import java.util.List;

/** Tells an application that a test starts from one that is run for real. */
final class TestFrameworks {
    private static final List<String> PACKAGES =
            List.of("org.springframework.test.", "org.springframework.boot.test.", "org.junit.", "org.testng.");

    private TestFrameworks() {}

    /** A framework on the class path proves nothing, since it may have been packaged by mistake. */
    static boolean areCalling() {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> PACKAGES.stream().anyMatch(frame.getClassName()::startsWith)));
    }
}
