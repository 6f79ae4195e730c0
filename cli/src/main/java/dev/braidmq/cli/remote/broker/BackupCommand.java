package dev.braidmq.cli.remote.broker;

import dev.braidmq.cli.api.Api;
import dev.braidmq.cli.api.RemoteCommand;
import dev.braidmq.cli.terminal.Formats;
import dev.braidmq.cli.terminal.Progress;
import dev.braidmq.cli.terminal.Shell;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "backup",
        description = {
            "Copy a running broker's data to a folder that braid serve opens.",
            "The copy has all that was confirmed when it began. It comes over HTTP, so it may be on another machine."
        })
@SuppressWarnings("NullAway.Init")
public // Picocli sets the fields.
final class BackupCommand extends RemoteCommand {
    private static final int BUFFER_BYTES = 256 << 10;

    @Parameters(paramLabel = "DIR", description = "A new or empty folder.")
    private Path folder;

    private long copiedBytes;

    public BackupCommand(Shell shell) {
        super(shell);
    }

    @Override
    protected void run() {
        try (BackupFolder target = new BackupFolder(folder, this::remark);
                Progress progress = progress()) {
            api().call("GET", Api.OWN + "/backup", null, (answer, body) -> {
                copy(
                        new ZipInputStream(new BufferedInputStream(body, BUFFER_BYTES)),
                        answer.getHeaderFieldLong("x-braid-backup-bytes", -1),
                        target,
                        progress);
                return true;
            });
            target.finish();
        }
        report(
                Api.object().put("folder", folder.toString()).put("bytes", copiedBytes),
                "Copied " + Formats.size(copiedBytes) + " to " + folder + "; start on it with braid serve --data-dir "
                        + folder);
    }

    /** The zip checks each file against its checksum. */
    private void copy(ZipInputStream zip, long totalBytes, BackupFolder target, Progress progress) throws IOException {
        byte[] buffer = new byte[BUFFER_BYTES];
        for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
            target.begin(entry.getName());
            for (int count; (count = zip.readNBytes(buffer, 0, buffer.length)) > 0; ) {
                target.write(ByteBuffer.wrap(buffer, 0, count));
                copiedBytes += count;
                progress.show(() -> "Copied " + Formats.size(copiedBytes) + " of " + Formats.size(totalBytes));
            }
        }
        if (copiedBytes != totalBytes) {
            throw new EOFException("the backup ended early");
        }
    }
}
