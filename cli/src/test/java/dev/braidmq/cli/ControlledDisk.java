package dev.braidmq.cli;

import dev.braidmq.store.disk.Disk;
import dev.braidmq.store.disk.DiskFile;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;

/** Lets a test make a real disk look full, and hold up its syncs. */
final class ControlledDisk {
    private volatile boolean full;
    private volatile CompletableFuture<Void> syncsAllowed = CompletableFuture.allOf();

    void setFull(boolean isFull) {
        full = isFull;
    }

    void holdSyncs() {
        syncsAllowed = new CompletableFuture<>();
    }

    void allowSyncs() {
        syncsAllowed.complete(null);
    }

    Disk wrap(Disk real) {
        return wrap(Disk.class, real);
    }

    private <T> T wrap(Class<T> type, T real) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, args) -> {
            if (method.getName().equals("freeBytes") && full) {
                return 0L;
            } else if (method.getName().equals("sync")) {
                syncsAllowed.join();
            }
            try {
                Object result = method.invoke(real, args);
                return result instanceof DiskFile file ? wrap(DiskFile.class, file) : result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        }));
    }
}
