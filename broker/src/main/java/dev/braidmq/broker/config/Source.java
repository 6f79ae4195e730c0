package dev.braidmq.broker.config;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The values that one place gives: the flags, the environment or a file. */
final class Source {
    private final List<Setting> known;
    private final String place;
    private final Function<Setting, String> naming;
    private final Map<Setting, Object> values = new HashMap<>();

    /**
     * @param place what an error puts before a name, such as {@code "variable "}
     * @param naming how this place spells a setting
     */
    Source(List<Setting> known, String place, Function<Setting, String> naming) {
        this.known = known;
        this.place = place;
        this.naming = naming;
    }

    Setting find(String name) {
        for (Setting setting : known) {
            if (naming.apply(setting).equals(name)) {
                return setting;
            }
        }
        List<String> names = known.stream().map(naming).toList();
        throw new SettingsException(place + name + " is not a setting; "
                + Spelling.advice(name, names, "remove it, or see braid serve --help"));
    }

    void put(Setting setting, String text) {
        values.put(setting, setting.parse(text, origin(setting)));
    }

    String origin(Setting setting) {
        return place + spell(setting);
    }

    String spell(Setting setting) {
        return naming.apply(setting);
    }

    Map<Setting, Object> values() {
        return values;
    }
}
