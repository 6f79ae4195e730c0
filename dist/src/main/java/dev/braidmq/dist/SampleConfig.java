package dev.braidmq.dist;

import dev.braidmq.broker.config.Setting;
import dev.braidmq.server.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Writes the sample configuration from the settings themselves, so that it cannot drift from them. */
public final class SampleConfig {
    private static final String PREFACE = """
            # Braid's settings, for: braid serve --config FILE
            #
            # A line such as #bind = "127.0.0.1" shows a default; remove the # to change it. A setting with no fixed
            # default shows the kind of its value instead. A port may be 0 (any free port) or "off". A size is like
            # "64KiB" or "2GB", and a time like "10s" or "1h30m". A flag or a BRAID_* variable beats this file.
            """;

    private SampleConfig() {}

    /** Takes the folder to write to. */
    public static void main(String[] args) throws IOException {
        Path folder = Files.createDirectories(Path.of(args[0]));
        Files.writeString(folder.resolve("braid.toml"), text(Map.of()));
        Files.writeString(folder.resolve("debian.toml"), text(Map.of(Setting.DATA_DIR, "/var/lib/braid/data")));
    }

    /** Returns a file in which only the given settings are in force. */
    static String text(Map<Setting, String> given) {
        StringBuilder out = new StringBuilder(PREFACE);
        for (Setting setting : Server.SETTINGS.all()) {
            String value = given.getOrDefault(setting, setting.mainPort() == null ? setting.defaultText() : null);
            out.append("\n# ")
                    .append(setting.help().replaceAll("(?<=\\s)--(?=[a-z])", ""))
                    .append('\n');
            out.append(given.containsKey(setting) ? "" : "#")
                    .append(setting.key())
                    .append(" = ");
            out.append(value == null ? "\"<" + setting.placeholder() + ">\"" : literal(value))
                    .append('\n');
        }
        return out.toString();
    }

    private static String literal(String value) {
        return value.matches("\\d+|true|false") ? value : '"' + value + '"';
    }
}
