package dev.braidmq.store.format;

/**
 * The formats that a release can write, and so share a log in. It reads older ones too, and migrates them to its oldest.
 * Which one it writes is the format level, which is raised by a record in the log.
 */
public record FormatRange(int oldest, int newest) {
    /** This release's. */
    public static final FormatRange CURRENT = new FormatRange(2, FileHeader.VERSION);

    public boolean contains(int format) {
        return oldest <= format && format <= newest;
    }

    public boolean overlaps(FormatRange other) {
        return oldest <= other.newest && other.oldest <= newest;
    }

    @Override
    public String toString() {
        return oldest == newest ? "format " + newest : "formats " + oldest + " to " + newest;
    }
}
