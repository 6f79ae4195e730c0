package dev.braidmq.admin.operations;

import static dev.braidmq.admin.operations.BraidApi.route;
import static dev.braidmq.admin.routing.AccessLevel.ADMINISTRATOR;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Failure;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.Backup;
import dev.braidmq.net.http.HttpStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.jspecify.annotations.Nullable;

/** Streams a backup as a zip of a data folder. The broker writes nothing, and so takes no path from a client. */
final class BackupRoutes {
    private final AdminContext context;

    BackupRoutes(AdminContext context) {
        this.context = context;
    }

    void addTo(Routes routes) {
        routes.addSlow(
                route("GET /backup"),
                ADMINISTRATOR,
                request -> context.engine().backUp(request.actor()).handle(this::answer));
    }

    private Response answer(Backup backup, @Nullable Throwable failure) {
        if (failure != null) {
            return Response.error(
                    503, "cannot take a backup: " + Failure.causeOf(failure).getMessage());
        }
        long totalBytes =
                backup.sizes().values().stream().mapToLong(Long::longValue).sum();
        return Response.streamed("application/zip", new Zip(backup))
                .with("content-disposition", "attachment; filename=\"braid-backup.zip\"")
                .with("x-braid-backup-bytes", Long.toString(totalBytes))
                .atOnce();
    }

    /** Its pieces are made on the worker. It compresses nothing, and gives each file a checksum. */
    private final class Zip implements HttpStream {
        private static final int PIECE_BYTES = 512 << 10;

        private final Backup backup;
        private final ArrayDeque<Map.Entry<String, Long>> files;
        private final ByteArrayOutputStream piece = new ByteArrayOutputStream();
        private final ZipOutputStream zip = new ZipOutputStream(piece);
        private long position;

        Zip(Backup backup) {
            this.backup = backup;
            this.files = new ArrayDeque<>(backup.sizes().entrySet());
            zip.setLevel(Deflater.NO_COMPRESSION);
        }

        @Override
        public CompletableFuture<Optional<byte[]>> next() {
            return files.isEmpty() ? completedFuture(Optional.empty()) : context.offEngine(this::produce);
        }

        @Override
        public void close() {
            backup.close();
        }

        private Optional<byte[]> produce() {
            try {
                piece.reset();
                copySome(files.element().getKey(), files.element().getValue());
                return Optional.of(files.isEmpty() ? withDirectory() : piece.toByteArray());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private void copySome(String name, long sizeBytes) throws IOException {
            if (position == 0) {
                zip.putNextEntry(new ZipEntry(name));
            }
            byte[] bytes = new byte[(int) Math.min(PIECE_BYTES, sizeBytes - position)];
            backup.read(name, position, bytes.length).get(bytes);
            zip.write(bytes);
            position += bytes.length;
            if (position == sizeBytes) {
                position = 0;
                zip.closeEntry();
                files.remove();
            }
        }

        private byte[] withDirectory() throws IOException {
            int directoryStart = piece.size();
            zip.close();
            byte[] bytes = piece.toByteArray();
            ZipModes.makeOwnerOnly(bytes, directoryStart);
            return bytes;
        }
    }
}
