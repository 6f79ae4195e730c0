package dev.braidmq.engine.scenarios;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Counts what an object keeps alive through the broker's own classes and collections, whatever the collector does. */
final class ObjectCount {
    private ObjectCount() {}

    static int from(Object root) throws IllegalAccessException {
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        ArrayDeque<Object> pending = new ArrayDeque<>(List.of(root));
        while (!pending.isEmpty()) {
            Object object = pending.remove();
            if (seen.add(object)) {
                heldBy(object).stream().filter(Objects::nonNull).forEach(pending::add);
            }
        }
        return seen.size();
    }

    private static List<Object> heldBy(Object object) throws IllegalAccessException {
        List<Object> held = new ArrayList<>();
        if (object instanceof Collection<?> collection) {
            held.addAll(collection);
        } else if (object instanceof Map<?, ?> map) {
            held.addAll(map.keySet());
            held.addAll(map.values());
        }
        for (Class<?> type = object.getClass(); type.getName().startsWith("dev.braidmq"); type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (!field.getType().isPrimitive() && !Modifier.isStatic(field.getModifiers())) {
                    field.setAccessible(true);
                    held.add(field.get(object));
                }
            }
        }
        return held;
    }
}
