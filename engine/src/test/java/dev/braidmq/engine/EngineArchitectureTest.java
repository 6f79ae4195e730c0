package dev.braidmq.engine;

import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaField;
import com.tngtech.archunit.core.domain.JavaFieldAccess;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.braidmq.engine.recovery.DataInspector;
import dev.braidmq.engine.recovery.Formats;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.state.BrokerState;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The rules between the engine's features, and those that keep durable state the log's alone. */
class EngineArchitectureTest {
    private static final String ROOT = "dev.braidmq.engine";
    private static final JavaClasses ENGINE = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages(ROOT);

    @Test
    void arrowsBetweenFeaturesPointOneWay() {
        slices().matching(ROOT + ".(*)..").should().beFreeOfCycles().check(ENGINE);
        assertThat(packagesUsing(Engine.class, Features.class, EngineOptions.class))
                .containsExactly(ROOT);
    }

    @Test
    void noPackagesFormACycle() {
        slices().matching("(**)").should().beFreeOfCycles().check(ENGINE);
    }

    @Test
    void onlyWhatSpansAllFeaturesIsGivenAllDurableState() {
        assertThat(packagesUsing(BrokerState.class))
                .containsOnly(
                        ROOT,
                        ROOT + ".recovery",
                        ROOT + ".format1",
                        ROOT + ".definitions",
                        ROOT + ".catalog",
                        ROOT + ".state");
    }

    @Test
    void onlyTheAppenderAppendsToAMailbox() {
        assertThat(ENGINE.get(ROOT + ".mailbox.MailboxChanges$Appended").getConstructorCallsToSelf())
                .extracting(call -> call.getOriginOwner().getSimpleName())
                .containsOnly("Appender", "Appended");
    }

    @Test
    void onlyRecordsChangeDurableState() {
        Stream<JavaAccess<?>> writes = durable()
                .flatMap(type -> type.getFieldAccessesToSelf().stream())
                .filter(access -> access.getAccessType() == JavaFieldAccess.AccessType.SET)
                // A cursor's ready set is volatile, and is made and dropped as consumers come and go.
                .filter(access -> !access.getTarget().getRawType().getName().equals(ROOT + ".queue.ReadySet"))
                .map(access -> access);
        Stream<JavaAccess<?>> calls = ENGINE.stream()
                .flatMap(type -> type.getMethods().stream())
                .filter(EngineArchitectureTest::applies)
                .flatMap(method ->
                        Stream.concat(method.getCallsOfSelf().stream(), method.getReferencesToSelf().stream()));

        List<JavaAccess<?>> changes = Stream.concat(writes, calls).toList();

        assertThat(changes).hasSizeGreaterThan(100);
        assertThat(changes.stream()
                        .filter(access -> !mayChangeState(access.getOrigin()))
                        .map(JavaAccess::getDescription))
                .isEmpty();
    }

    /** It follows fields through values and through every implementation of an interface. */
    @Test
    void durableStateRefersToNothingVolatile() {
        Set<JavaClass> seen = new HashSet<>(durable().toList());
        ArrayDeque<JavaClass> pending = new ArrayDeque<>(seen);
        Set<String> wrong = new HashSet<>();
        for (JavaClass holder = pending.poll(); holder != null; holder = pending.poll()) {
            for (JavaField field : holder.getFields()) {
                for (JavaClass type : heldBy(field)) {
                    if (!isDurableOrAValue(type)) {
                        wrong.add(field.getFullName() + " holds " + type.getName());
                    } else if (seen.add(type)) {
                        pending.add(type);
                    }
                }
            }
        }

        assertThat(seen).hasSizeGreaterThan(40);
        assertThat(wrong).isEmpty();
    }

    private static List<JavaClass> heldBy(JavaField field) {
        return field.getModifiers().contains(JavaModifier.STATIC)
                ? List.of()
                : field.getAllInvolvedRawTypes().stream()
                        .flatMap(type -> Stream.concat(
                                Stream.of(type),
                                type.getAllSubclasses().stream()
                                        .filter(sub -> type.getPackageName().startsWith(ROOT))))
                        .toList();
    }

    private static boolean isDurableOrAValue(JavaClass type) {
        String name = type.getBaseComponentType().getName();
        if (!name.startsWith(ROOT)) {
            return !name.equals(Runnable.class.getName())
                    && (!name.startsWith("dev.braidmq.store")
                            || name.startsWith("dev.braidmq.store.index")
                            || name.startsWith("dev.braidmq.store.paged")
                            // The keys encode what they page with one.
                            || type.isEquivalentTo(FieldWriter.class)
                            // The registry's readers are functions of one.
                            || type.isEquivalentTo(FieldReader.class)
                            || type.isRecord());
        }
        boolean isImmutable = type.getAllFields().stream()
                .allMatch(field -> field.getModifiers().contains(JavaModifier.FINAL));
        // A matcher is an index of its exchange's bindings. What it changes besides is scratch for one match.
        boolean isIndex = name.matches(Pattern.quote(ROOT) + "\\.routing\\.(\\w+Matcher|TopicBranch)(\\$.*)?");
        // Which messages are ready is the one volatile thing in a cursor. It is plain numbers, and refers to nothing.
        return type.isAnnotatedWith(Durable.class) || isImmutable || isIndex || name.equals(ROOT + ".queue.ReadySet");
    }

    private static Stream<JavaClass> durable() {
        return ENGINE.stream().filter(type -> type.isAnnotatedWith(Durable.class));
    }

    private static boolean applies(JavaCodeUnit code) {
        return code.isAnnotatedWith(Applies.class)
                || (code.getName().equals("apply") && code.getOwner().isAssignableTo(Change.class));
    }

    /** Besides records and what they call, that is the recorder and recovery, which apply them. */
    private static boolean mayChangeState(JavaCodeUnit code) {
        JavaClass owner = code.getOwner();
        return applies(code)
                || (code.isConstructor() && owner.isAnnotatedWith(Durable.class))
                || (code.getName().equals("read") && owner.isAssignableTo(Change.class))
                || owner.getSimpleName().equals("Format1Records")
                // These move keys between objects and pages, or add them up, and change what none of them holds.
                || Set.of("KeyCache", "KeyFiler", "KeyspaceCheck", "KeyMender", "DatabaseMender")
                        .contains(owner.getSimpleName())
                || Stream.of(Recorder.class, Formats.class, DataInspector.class)
                        .anyMatch(type -> owner.getName().split("\\$", -1)[0].equals(type.getName()));
    }

    private static List<String> packagesUsing(Class<?>... types) {
        return Stream.of(types)
                .flatMap(type -> ENGINE.get(type).getDirectDependenciesToSelf().stream())
                .map(dependency -> dependency.getOriginClass().getPackageName())
                .distinct()
                .toList();
    }
}
