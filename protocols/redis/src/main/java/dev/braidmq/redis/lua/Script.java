package dev.braidmq.redis.lua;

/** A compiled script. Its first line may declare whether it writes, and whether it may at the memory cap. */
public final class Script {
    private final String sha;
    private final int function;
    private final int sizeBytes;
    private final boolean declaresWrites;
    private final boolean declaresNoWrites;
    private final boolean allowsOom;

    Script(String sha, int function, Source source) {
        this.sha = sha;
        this.function = function;
        this.sizeBytes = source.code().length();
        this.declaresWrites = source.declaresWrites();
        this.declaresNoWrites = source.declaresNoWrites();
        this.allowsOom = source.allowsOom();
    }

    public String sha() {
        return sha;
    }

    public boolean declaresWrites() {
        return declaresWrites;
    }

    public boolean declaresNoWrites() {
        return declaresNoWrites;
    }

    public boolean allowsOom() {
        return allowsOom;
    }

    int function() {
        return function;
    }

    int sizeBytes() {
        return sizeBytes;
    }
}
