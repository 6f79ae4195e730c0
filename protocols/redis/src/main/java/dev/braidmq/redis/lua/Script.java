package dev.braidmq.redis.lua;

/** A compiled script. Its first line may declare whether it writes. */
public final class Script {
    /** The most that a script is known to do to the keys. */
    public enum Writes {
        REMOVES,
        ADDS,
        ENQUEUES
    }

    /** Whether it began by deleting on a full disk, and yet left the keys larger. */
    public boolean grewWhenTried;

    private final String sha;
    private final int function;
    private final int sizeBytes;
    private final boolean declaresWrites;
    private final boolean declaresNoWrites;
    private String unexaminedCode;
    private Writes writes = Writes.REMOVES;

    Script(String sha, int function, Source source) {
        this.sha = sha;
        this.function = function;
        this.sizeBytes = source.code().length();
        this.declaresWrites = source.declaresWrites();
        this.declaresNoWrites = source.declaresNoWrites();
        this.unexaminedCode = source.code();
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

    /** Returns its text the first time, and nothing after that. */
    public String takeUnexaminedCode() {
        String code = unexaminedCode;
        unexaminedCode = "";
        return code;
    }

    public Writes writes() {
        return writes;
    }

    public void mayAlso(Writes more) {
        writes = more.compareTo(writes) > 0 ? more : writes;
    }

    int function() {
        return function;
    }

    int sizeBytes() {
        return sizeBytes;
    }
}
