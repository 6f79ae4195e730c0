package dev.braidmq.store.format;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** The kinds of file in a data folder. Numbers in names have 20 digits, so that names sort as the numbers do. */
public enum FileKind {
    IDENTITY("FMT", "format"),
    SEGMENT("LOG", "log-%020d.seg"),
    PACK("PAK", "log-%020d-%020d.pack"),
    INDEX("IDX", "index-%020d.idx"),
    PAGES("PGS", "pages-%020d.pgs"),
    CHECKPOINT("CKP", "checkpoint-%020d.ckp"),
    SPARE("SPR", "spare-%020d.free");

    private static final int DIGITS = 20;

    private final long magic;
    private final String template;
    private final Pattern pattern;

    FileKind(String tag, String template) {
        this.magic = ByteBuffer.wrap(("BRAID" + tag).getBytes(StandardCharsets.US_ASCII))
                .getLong();
        this.template = template;
        this.pattern = Pattern.compile(template.replace(".", "\\.").replace("%020d", "00\\d{18}"));
    }

    long magic() {
        return magic;
    }

    public String fileName(Object... numbers) {
        return String.format(Locale.ROOT, template, numbers);
    }

    public boolean matches(String name) {
        return pattern.matcher(name).matches();
    }

    /** Returns those of the names that are of this kind. */
    public List<String> among(List<String> names) {
        return names.stream().filter(this::matches).toList();
    }

    /** Returns the first number in a name. */
    public static long number(String name) {
        return numberAt(name, name.indexOf('-') + 1);
    }

    /** Returns the last number in a name. */
    public static long lastNumber(String name) {
        return numberAt(name, name.lastIndexOf('-') + 1);
    }

    private static long numberAt(String name, int start) {
        return Long.parseLong(name, start, start + DIGITS, 10);
    }
}
