package dev.braidmq.admin;

import dev.braidmq.admin.management.DefinitionsFile;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.broker.config.StartupException;
import dev.braidmq.broker.protocol.StartupTask;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.definitions.Definitions;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The file that {@code --definitions} names. It is read before the data folder is touched, and imported before any port opens. */
final class StartupDefinitions implements StartupTask {
    private static final Logger LOG = LoggerFactory.getLogger(StartupDefinitions.class);

    private final Path path;
    private final DefinitionsFile file;

    StartupDefinitions(Path path) throws StartupException {
        this.path = path;
        try (InputStream in = Files.newInputStream(path)) {
            byte[] bytes = in.readNBytes(Routes.MAX_LARGE_BODY_BYTES + 1);
            if (bytes.length > Routes.MAX_LARGE_BODY_BYTES) {
                throw Refusal.precondition("it may have at most " + Routes.MAX_LARGE_BODY_BYTES + " bytes");
            }
            this.file = new DefinitionsFile(bytes, null);
        } catch (IOException e) {
            throw failed(StartupException.reason(e), e);
        } catch (Refusal invalid) {
            throw failed(invalid.text(), invalid);
        }
    }

    @Override
    public void run(Engine engine) throws StartupException {
        try {
            Definitions.Outcome outcome = file.importAtOnce(engine);
            outcome.skipped()
                    .forEach(skipped ->
                            LOG.warn("Skipped {}", Text.printable(skipped.what() + ": " + skipped.reason())));
            outcome.notes().forEach(note -> LOG.warn("Check {}", Text.printable(note.what() + ": " + note.reason())));
            LOG.info(
                    "Imported {}: made or replaced {}, and found {} as defined",
                    path,
                    outcome.changed().isEmpty() ? "nothing" : outcome.changed(),
                    outcome.unchanged());
        } catch (Refusal refused) {
            throw failed(refused.text(), refused);
        }
    }

    private StartupException failed(String reason, Exception cause) {
        return new StartupException(
                "cannot import " + path + " (" + reason + "); fix that or leave out --definitions", cause);
    }
}
