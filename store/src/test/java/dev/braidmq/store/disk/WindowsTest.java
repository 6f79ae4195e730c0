package dev.braidmq.store.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import dev.braidmq.store.log.Spares;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.AclEntry;
import java.nio.file.attribute.AclEntryFlag;
import java.nio.file.attribute.AclFileAttributeView;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Runs on a file system that, like Windows's, opens no folder and has access lists in place of modes and link counts. */
class WindowsTest {
    @AutoClose
    final FileSystem windows = Jimfs.newFileSystem(Configuration.windows().toBuilder()
            .setAttributeViews("basic", "owner", "dos", "acl")
            .build());

    @AutoClose
    final FileSystem unix = Jimfs.newFileSystem(Configuration.unix());

    final Path data = windows.getPath("C:\\apps\\shop\\data");

    @Test
    void aDataFolderIsMadeWrittenLockedAndOpenedAgain() throws IOException {
        try (Disk disk = FileSystemDisk.toWrite(data)) {
            assertThatThrownBy(() -> FileChannel.open(data).close()).isInstanceOf(FileSystemException.class);
            Folder folder = Folder.create(disk, 7);
            Spares spares = new Spares(folder, 4096);
            spares.create();
            spares.create();
            assertThat(spares.sacrifice()).isTrue();
            assertThat(OwnerOnly.restrictAll(data)).isEmpty();
            assertThatThrownBy(() -> FileSystemDisk.toWrite(data)).isInstanceOf(FolderLockedException.class);
        }
        try (Disk disk = FileSystemDisk.toRead(data)) {
            assertThat(Folder.open(disk).id()).isEqualTo(7);
            assertThat(FileKind.SPARE.among(disk.list())).hasSize(1);
            assertThat(disk.isShared("format")).as("it cannot be known").isTrue();
        }
    }

    @Test
    void aNewFolderIsItsOwnersAloneAndAnotherKeepsItsAccessList() throws IOException {
        FileSystemDisk.toWrite(data).close();
        AclFileAttributeView view = Files.getFileAttributeView(data, AclFileAttributeView.class);

        assertThat(view.getAcl())
                .allMatch(entry -> entry.flags().contains(AclEntryFlag.FILE_INHERIT))
                .extracting(entry -> entry.principal().getName())
                .containsOnly(Files.getOwner(data).getName(), System.getProperty("user.name"));

        List<AclEntry> chosen = view.getAcl().subList(0, 1);
        view.setAcl(chosen);
        OwnerOnly.createFolder(data);
        assertThat(view.getAcl()).isEqualTo(chosen);
    }

    @Test
    void aFileThatAScannerHoldsIsWaitedFor() throws IOException {
        Queue<IOException> refusals = new ArrayDeque<>(
                List.of(new AccessDeniedException("a"), new FileSystemException("a", null, "used by another process")));
        AtomicInteger done = new AtomicInteger();

        FileOperations.whenNotInUse(data, () -> {
            if (!refusals.isEmpty()) {
                throw refusals.remove();
            }
            done.incrementAndGet();
        });

        assertThat(done).hasValue(1);
    }

    @Test
    void aRefusalThatLastsIsThrownAndAnyOtherErrorAtOnce() {
        // The pauses between the attempts end at once on a thread that is interrupted.
        Thread.currentThread().interrupt();
        try {
            assertThat(attemptsUntilThrown(data, new AccessDeniedException("a")))
                    .isBetween(2, 1000);
        } finally {
            Thread.interrupted();
        }
        assertThat(attemptsUntilThrown(data, new NoSuchFileException("a"))).isOne();
        assertThat(attemptsUntilThrown(data, new IOException("a"))).isOne();
    }

    @Test
    void elsewhereNoErrorIsPassedOver() throws IOException {
        Path folder = Files.createDirectory(unix.getPath("/data"));

        assertThatThrownBy(() -> FileOperations.syncFolder(folder))
                .as("this file system opens no folder either")
                .isInstanceOf(FileSystemException.class);
        assertThat(attemptsUntilThrown(folder, new AccessDeniedException("a"))).isOne();
    }

    private static int attemptsUntilThrown(Path path, IOException failure) {
        AtomicInteger attempts = new AtomicInteger();
        assertThatThrownBy(() -> FileOperations.whenNotInUse(path, () -> {
                    attempts.incrementAndGet();
                    throw failure;
                }))
                .isSameAs(failure);
        return attempts.get();
    }
}
