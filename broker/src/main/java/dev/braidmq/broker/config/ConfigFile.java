package dev.braidmq.broker.config;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.toml.TomlMapper;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads a TOML file of top-level keys. No error quotes a line of the file, since it may hold a password. */
final class ConfigFile {
    private static final int MAX_BYTES = 1 << 20;
    private static final Pattern LOOKALIKE = Pattern.compile("[\\xA0\\x{202F}‘’“”]");

    private final Path file;

    ConfigFile(Path file) {
        this.file = file;
    }

    Source read(List<Setting> known) {
        Source source = new Source(known, file + ": ", Setting::key);
        for (Map.Entry<String, JsonNode> entry : parse(decode(bytes())).properties()) {
            JsonNode value = entry.getValue();
            if (value.isObject()) {
                throw error("'" + entry.getKey() + "' is a table, and settings have none; write each at the top"
                        + " level, as in amqp-port = 5672");
            }
            Setting setting = source.find(entry.getKey());
            if (value.isArray()) {
                throw error(setting.key() + " is a list; give one value");
            }
            if (setting.isText() && !value.isTextual()) {
                throw error(setting.key() + " takes text; put its value in quotes");
            }
            // The parser drops a fraction's zeros, so 10.000 would pass for 10.
            if (value.isFloatingPointNumber()) {
                throw error(setting.key() + " is a decimal number; give a whole one, or quote it with a unit");
            }
            source.put(setting, value.asText());
        }
        return source;
    }

    private byte[] bytes() {
        String wayOut = "; point --config or " + Environment.CONFIG + " at a readable TOML file";
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw error("the file is larger than 1 MiB" + wayOut);
            }
            return bytes;
        } catch (NoSuchFileException e) {
            throw error("no such file" + wayOut);
        } catch (AccessDeniedException e) {
            throw error("permission denied" + wayOut);
        } catch (IOException e) {
            throw error("cannot be read (" + e.getMessage() + ")" + wayOut);
        }
    }

    /** The reader goes by the byte order mark. A NUL means a binary file, or UTF-16 without a mark. */
    private String decode(byte[] bytes) {
        String notUtf8 = "the file is not UTF-8 text; save it as UTF-8";
        try (BufferedReader reader = new BufferedReader(new UnicodeReader(new ByteArrayInputStream(bytes)))) {
            String text = reader.lines().collect(Collectors.joining("\n", "", "\n"));
            if (text.indexOf(0) >= 0) {
                throw error(notUtf8);
            }
            // Converting a file that has a mark to UTF-16, as iconv does, leaves it with two.
            return text.replaceFirst("^\\x{FEFF}", "");
        } catch (IOException | UncheckedIOException e) {
            throw error(notUtf8);
        }
    }

    private JsonNode parse(String text) {
        try {
            return new TomlMapper().readTree(text);
        } catch (JsonProcessingException e) {
            JsonLocation at = e.getLocation();
            throw error(explain(e.getOriginalMessage(), at == null ? 1 : Math.max(1, at.getLineNr()), text));
        }
    }

    private static String explain(String cause, int lineNumber, String text) {
        // The parser has read on by the time it notices this one.
        if (cause.equals("Duplicate key")) {
            return "a key is set twice, at or before line " + lineNumber + "; keep one";
        }
        String line = text.lines().skip(lineNumber - 1).findFirst().orElse("");
        String wayOut = LOOKALIKE.matcher(line).find()
                ? "it holds a no-break space or a curly quote, so retype it with plain ones"
                : "write key = value, with text in quotes";
        return "line " + lineNumber + " is not valid TOML (" + cause + "); " + wayOut;
    }

    private SettingsException error(String message) {
        return new SettingsException(file + ": " + message);
    }
}
