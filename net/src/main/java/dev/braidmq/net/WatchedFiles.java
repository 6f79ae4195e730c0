package dev.braidmq.net;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What some files hold, read again when they change. It compares contents, so a link that is pointed elsewhere counts as
 * a change. While the files cannot be used, what they held before stays. One thread renews it, and any may read it.
 */
public final class WatchedFiles<T> implements Renewable {
    private static final Logger LOG = LoggerFactory.getLogger(WatchedFiles.class);
    private static final int MAX_FILE_BYTES = 4 << 20;

    /** Reads the files. A failure's message names the file and the way out. */
    public interface Reader<T> {
        T read() throws IOException;
    }

    private final String what;
    private final List<Path> files;
    private final Reader<T> reader;
    private volatile T current;
    private volatile boolean stale;

    // Digests of the files when they were last read, and when they were last polled.
    private String tried;
    private String seen;

    /** Reads the files for the first time. {@code what} names their content in the log. */
    public WatchedFiles(String what, List<Path> files, Reader<T> reader) throws IOException {
        this.what = what;
        this.files = List.copyOf(files);
        this.reader = reader;
        this.tried = digestOf(files);
        this.seen = tried;
        this.current = reader.read();
    }

    /** Returns a file's bytes, or fails with a message that names the way out. */
    public static byte[] read(Path file) throws IOException {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(MAX_FILE_BYTES + 1);
        } catch (NoSuchFileException e) {
            throw new IOException(file + " does not exist; check the path", e);
        } catch (IOException e) {
            throw new IOException(file + " cannot be read; give a file that the broker's user may read", e);
        }
        if (bytes.length > MAX_FILE_BYTES) {
            throw new IOException(file + " has more than " + (MAX_FILE_BYTES >> 20) + " MiB; check the path");
        }
        return bytes;
    }

    public T current() {
        return current;
    }

    /** Whether the files could not be used when they were last read. */
    public boolean isStale() {
        return stale;
    }

    /** A change counts once two polls in a row have seen it, since a renewal writes one file after another. */
    @Override
    public void poll() {
        String before = seen;
        seen = digestOf(files);
        if (seen.equals(before) && !seen.equals(tried)) {
            renew();
        }
    }

    @Override
    public void renew() {
        tried = digestOf(files);
        try {
            current = reader.read();
            stale = false;
            LOG.info("Reloaded {} from {}", what, files.get(0));
        } catch (IOException e) {
            LOG.warn("Keeping {} as before: {}", what, e.getMessage());
            stale = true;
        }
    }

    /** A pipe is left alone, since it gives its bytes only once and may then block. */
    private static String digestOf(List<Path> files) {
        StringBuilder digests = new StringBuilder();
        for (Path file : files) {
            if (!Files.isRegularFile(file)) {
                digests.append('-');
                continue;
            }
            try {
                byte[] digest = MessageDigest.getInstance("SHA-256").digest(read(file));
                digests.append(HexFormat.of().formatHex(digest));
            } catch (IOException unreadable) {
                digests.append(unreadable.getMessage());
            } catch (GeneralSecurityException e) {
                throw new IllegalStateException("every JDK has SHA-256", e);
            }
        }
        return digests.toString();
    }
}
