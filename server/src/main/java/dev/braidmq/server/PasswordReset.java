package dev.braidmq.server;

import dev.braidmq.broker.DataFolder;
import dev.braidmq.broker.Engines;
import dev.braidmq.broker.NettyLoop;
import dev.braidmq.broker.Release;
import dev.braidmq.broker.Workers;
import dev.braidmq.broker.config.Setting;
import dev.braidmq.broker.config.Settings;
import dev.braidmq.broker.config.StartupException;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.runtime.EngineLoop;
import dev.braidmq.engine.runtime.TimeSource;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.disk.Disk;
import dev.braidmq.store.disk.FileSystemDisk;
import dev.braidmq.store.format.Folder;
import io.netty.channel.DefaultEventLoop;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/** Sets a password in a stopped broker's folder. The engine is not started, so no message expires or moves. */
public final class PasswordReset {
    private final Path dataDir;
    private final CompletableFuture<Boolean> outcome = new CompletableFuture<>();
    private final Workers workers = new Workers(outcome::completeExceptionally);

    /** Refuses a folder in which no password can be set, so that none is asked for in vain. */
    public PasswordReset(Path dataDir) throws StartupException {
        this.dataDir = dataDir;
        if (DataFolder.isOfCluster(dataDir)) {
            throw new StartupException(
                    dataDir + " belongs to a node of a cluster, whose log must stay the same as the others'; see"
                            + " \"A lost password\" in docs/security.md",
                    null);
        }
        if (!Files.isDirectory(dataDir)) {
            throw new StartupException(dataDir + " is not a folder; give a broker's data folder", null);
        }
        try (Disk disk = FileSystemDisk.toRead(dataDir)) {
            if (!Folder.holdsData(disk)) {
                throw new StartupException(dataDir + " holds no broker's data; give a broker's data folder", null);
            }
            DataFolder.requireNotRootInAnothers(dataDir);
        } catch (IOException e) {
            throw DataFolder.cannotRead(dataDir, e);
        }
    }

    /**
     * Sets the password, once.
     *
     * @param administrator whether to make the user an administrator too, and to create them if need be
     * @return whether the broker now has an administrator who can log in
     */
    public boolean set(String user, String password, boolean administrator) throws StartupException {
        EventLoop thread = new DefaultEventLoop(workers.threads("engine"));
        EngineLoop loop = new NettyLoop(thread, outcome::completeExceptionally);
        Settings settings = Server.SETTINGS.of(Map.of(Setting.DATA_DIR.key(), dataDir.toString()));
        try (Disk disk = FileSystemDisk.toWrite(dataDir);
                Engine engine = new Engines(
                                Server.PROTOCOLS,
                                settings,
                                TimeSource.of(InstantSource.system()),
                                Release.CURRENT,
                                null)
                        .open(disk, false, loop, workers, new EngineEvents())) {
            try {
                loop.execute(() -> change(engine, user, password, administrator));
                return outcome.join();
            } finally {
                workers.close();
                thread.shutdownGracefully(0, 0, TimeUnit.SECONDS).awaitUninterruptibly();
            }
        } catch (IOException e) {
            throw cannotWrite(e);
        } catch (CompletionException e) {
            if (e.getCause() instanceof Refusal refused) {
                String wayOut = refused.kind() == Refusal.Kind.NOT_FOUND ? "; add --administrator to create one" : "";
                throw new StartupException(refused.text() + wayOut, e);
            }
            if (e.getCause() instanceof IOException failure) {
                throw cannotWrite(failure);
            }
            throw e;
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A stop that fails is told to the listener.
    private void change(Engine engine, String user, String password, boolean administrator) {
        if (administrator) {
            engine.administrators().appoint(user, password);
        } else {
            engine.administrators().setPassword(user, password);
        }
        boolean isAdministered = engine.administrators().anyCanLogIn();
        engine.stop().thenRun(() -> outcome.complete(isAdministered));
    }

    private StartupException cannotWrite(IOException cause) {
        return new StartupException(
                "cannot set a password in " + dataDir + " (" + StartupException.reason(cause)
                        + "); fix that and try again",
                cause);
    }

    private final class EngineEvents implements Engine.Listener {
        @Override
        public void progressed() {}

        @Override
        public void failed(Throwable cause) {
            outcome.completeExceptionally(cause);
        }
    }
}
