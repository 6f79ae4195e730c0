package dev.braidmq.redis.lua;

import com.badlogic.gdx.utils.SharedLibraryLoader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicReference;
import party.iroiro.luajava.lua51.Lua51;
import party.iroiro.luajava.lua51.Lua51Natives;

/**
 * Loads Lua's native library from a new folder that only this user can enter.
 *
 * <p>Left to itself, luajava loads whatever has the right CRC at a fixed path under {@code java.io.tmpdir}, where any
 * local user could have put their own code. It has no setting for that, so this does its first steps for it.
 */
final class NativeLibrary {
    private static final String PREFIX = "braid-lua-";

    /** Long enough for another process to have loaded what it has just written. */
    private static final Duration LEFTOVER_AGE = Duration.ofMinutes(10);

    private NativeLibrary() {}

    /** Makes a Lua state, or throws a LinkageError. */
    static Lua51 newState() {
        try {
            Field field = Lua51Natives.class.getDeclaredField("loaded");
            field.setAccessible(true);
            @SuppressWarnings("unchecked")
            AtomicReference<String> loadedFrom = (AtomicReference<String>) field.get(null);
            // luajava takes the same lock, and loads nothing once the reference is set.
            synchronized (loadedFrom) {
                if (loadedFrom.get() == null) {
                    Path file = load();
                    bind();
                    loadedFrom.set(file.toString());
                }
            }
        } catch (ReflectiveOperationException | IOException e) {
            throw new LinkageError(e.toString(), e);
        }
        return new Lua51();
    }

    /** A temporary folder is often mounted so that nothing in it can run. */
    private static Path load() throws IOException {
        try {
            return loadUnder(Path.of(System.getProperty("java.io.tmpdir")));
        } catch (IOException | UnsatisfiedLinkError first) {
            try {
                return loadUnder(Path.of(System.getProperty("user.home")));
            } catch (IOException | UnsatisfiedLinkError second) {
                second.addSuppressed(first);
                throw second;
            }
        }
    }

    private static Path loadUnder(Path parent) throws IOException {
        String name = new SharedLibraryLoader().mapLibraryName("lua51");
        Path folder = Files.createTempDirectory(parent, PREFIX).toAbsolutePath();
        Path file = folder.resolve(name);
        try (InputStream library = Lua51Natives.class.getClassLoader().getResourceAsStream(name)) {
            if (library == null) {
                throw new UnsatisfiedLinkError("there is no " + name + " for this system");
            }
            Files.copy(library, file);
            System.load(file.toString());
            return file;
        } finally {
            file.toFile().delete();
            if (!folder.toFile().delete()) {
                deleteLeftovers(
                        parent.toFile(), name, Files.getLastModifiedTime(folder).toInstant());
            }
        }
    }

    /** Windows deletes no library that is loaded, so each process leaves its own behind for a later one to delete. */
    static void deleteLeftovers(File parent, String library, Instant now) {
        File[] folders = parent.listFiles((in, name) -> name.startsWith(PREFIX));
        for (File folder : folders == null ? new File[0] : folders) {
            if (Files.isDirectory(folder.toPath(), LinkOption.NOFOLLOW_LINKS)
                    && folder.lastModified() < now.minus(LEFTOVER_AGE).toEpochMilli()) {
                new File(folder, library).delete();
                folder.delete();
            }
        }
    }

    private static void bind() throws ReflectiveOperationException {
        Method bind = Lua51Natives.class.getDeclaredMethod("initBindings");
        bind.setAccessible(true);
        if ((int) bind.invoke(null) != 0) {
            throw new UnsatisfiedLinkError("Lua's native library does not fit its Java classes");
        }
    }
}
