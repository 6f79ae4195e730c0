package dev.braidmq.cli;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.simpleNameContaining;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.JavaPackage;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.braidmq.server.Server;
import java.io.File;
import java.io.IOException;
import java.nio.channels.NetworkChannel;
import java.nio.channels.Selector;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jetbrains.annotations.ApiStatus;
import org.junit.jupiter.api.Test;

/** The rules between modules. It lives here because only this module sees all the others. */
class ArchitectureTest {
    private static final String STORE = "dev.braidmq.store..";
    private static final String ENGINE = "dev.braidmq.engine..";
    private static final String NET = "dev.braidmq.net..";
    private static final String ADMIN = "dev.braidmq.admin..";
    private static final String[] PROTOCOLS = Server.PROTOCOLS.all().stream()
            .map(descriptor -> descriptor.getClass().getPackageName() + "..")
            .filter(name -> !name.equals(ADMIN))
            .toArray(String[]::new);

    private static final JavaClasses BRAID = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.braidmq");

    /** Among other things, this keeps the protocols and the HTTP API away from the store. */
    @Test
    void arrowsPointDownOnly() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .ensureAllClassesAreContainedInArchitecture()
                .layer("shares")
                .definedBy("dev.braidmq.shares..")
                .layer("store")
                .definedBy(STORE)
                .layer("engine")
                .definedBy(ENGINE)
                .layer("net")
                .definedBy(NET)
                .layer("settings")
                .definedBy("dev.braidmq.broker.config..")
                .layer("seam")
                .definedBy("dev.braidmq.broker.protocol..")
                .layer("broker")
                .definedBy("dev.braidmq.broker", "dev.braidmq.broker.oauth")
                .layer("protocols")
                .definedBy(PROTOCOLS)
                .layer("admin")
                .definedBy(ADMIN)
                .layer("cluster")
                .definedBy("dev.braidmq.cluster..")
                .layer("server")
                .definedBy("dev.braidmq.server..")
                .layer("cli")
                .definedBy("dev.braidmq.cli..")
                .whereLayer("shares")
                .mayNotAccessAnyLayer()
                .whereLayer("store")
                .mayOnlyBeAccessedByLayers("engine", "broker", "cluster", "server")
                .whereLayer("engine")
                .mayOnlyBeAccessedByLayers("settings", "seam", "broker", "protocols", "admin", "server")
                .whereLayer("net")
                .mayOnlyBeAccessedByLayers("seam", "broker", "protocols", "admin", "cluster", "server")
                .whereLayer("settings")
                .mayOnlyBeAccessedByLayers("seam", "broker", "protocols", "admin", "server", "cli")
                .whereLayer("seam")
                .mayOnlyBeAccessedByLayers("broker", "protocols", "admin", "server", "cli")
                .whereLayer("broker")
                .mayOnlyBeAccessedByLayers("server", "cli")
                .whereLayer("protocols")
                .mayOnlyBeAccessedByLayers("server")
                .whereLayer("admin")
                .mayOnlyBeAccessedByLayers("server")
                .whereLayer("cluster")
                .mayOnlyBeAccessedByLayers("server")
                .whereLayer("server")
                .mayOnlyBeAccessedByLayers("cli")
                .whereLayer("cli")
                .mayNotBeAccessedByAnyLayer()
                .check(BRAID);
    }

    @Test
    void noPackagesFormACycle() {
        slices().matching("(**)").should().beFreeOfCycles().check(BRAID);
    }

    /** A module of one package can have no cycle. Any other that this module does not see must hold the rule itself. */
    @Test
    void everyModuleIsCheckedForCycles() throws IOException {
        List<String> modules = Pattern.compile("<module>(.+)</module>")
                .matcher(Files.readString(Path.of("../pom.xml")))
                .results()
                .map(module -> module.group(1))
                .toList();
        List<String> unseen = new ArrayList<>();
        for (String module : modules) {
            List<String> packages = packagesIn(Path.of("..", module, "src/main/java"));
            if (packages.size() > 1 && !packages.stream().allMatch(BRAID::containPackage)) {
                unseen.add(module);
            }
        }

        assertThat(unseen)
                .as("modules that need a noPackagesFormACycle of their own")
                .containsExactlyInAnyOrder("embed", "bench");
    }

    private static List<String> packagesIn(Path sources) throws IOException {
        if (!Files.isDirectory(sources)) {
            return List.of();
        }
        try (Stream<Path> files = Files.walk(sources)) {
            return files.filter(file -> file.toString().endsWith(".java"))
                    .map(file -> sources.relativize(file.getParent()).toString().replace(File.separatorChar, '.'))
                    .distinct()
                    .toList();
        }
    }

    @Test
    void protocolsKnowNothingOfEachOther() {
        slices().matching("dev.braidmq.(*)..")
                .that(describe("are protocols", slice -> slice.stream().anyMatch(resideInAnyPackage(PROTOCOLS))))
                .should()
                .notDependOnEachOther()
                .check(BRAID);
    }

    @Test
    void theEngineAndTheStoreKnowNothingOfSockets() {
        noClasses()
                .that()
                .resideInAnyPackage(ENGINE, STORE)
                .should()
                .dependOnClassesThat(resideInAnyPackage("io.netty..", "javax.net..", "java.net.http..")
                        .or(resideInAnyPackage("java.net..").and(simpleNameContaining("Socket")))
                        .or(assignableTo(NetworkChannel.class))
                        .or(assignableTo(Selector.class)))
                .check(BRAID);
    }

    @Test
    void onlyOneClassKnowsThePackagesOfOlderFormats() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.braidmq.engine.format1")
                .and()
                .doNotHaveFullyQualifiedName("dev.braidmq.engine.recovery.Formats")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.braidmq.engine.format1")
                .check(BRAID);
    }

    /** The public API is in embed/ and integrations/, which this module does not see. */
    @Test
    void everyPackageIsMarkedInternal() {
        assertThat(BRAID.stream().map(JavaClass::getPackage).distinct())
                .filteredOn(each -> !each.isAnnotatedWith(ApiStatus.Internal.class))
                .extracting(JavaPackage::getName)
                .as("packages whose package-info.java lacks @ApiStatus.Internal")
                .isEmpty();
    }

    /** All but the command line also runs inside other people's applications. */
    @Test
    void onlyTheCommandLineExitsTheJvmOrTakesOverItsLogging() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.braidmq.cli..")
                .and()
                // It silences only gRPC's logger, which has a name of Braid's in the embedded jar.
                .doNotHaveFullyQualifiedName("dev.braidmq.rocketmq.grpc.call.LibraryLog")
                .should()
                .callMethod(System.class, "exit", int.class)
                .orShould()
                .callMethod(Runtime.class, "halt", int.class)
                .orShould()
                .callMethod(Runtime.class, "addShutdownHook", Thread.class)
                .orShould()
                .callMethod(System.class, "setProperty", String.class, String.class)
                .orShould()
                .accessField(System.class, "out")
                .orShould()
                .accessField(System.class, "err")
                .orShould()
                .dependOnClassesThat()
                .resideInAnyPackage("ch.qos.logback..", "java.util.logging..")
                .check(BRAID);
    }

    /** Several brokers can then share a JVM. */
    @Test
    void noStaticFieldIsMutable() {
        fields().that()
                .areStatic()
                .and()
                .doNotHaveModifier(JavaModifier.SYNTHETIC)
                .should()
                .beFinal()
                .andShould()
                .notHaveRawType(resideInAnyPackage("java.util.concurrent.atomic..")
                        .or(assignableTo(ConcurrentMap.class))
                        .or(assignableTo(ThreadLocal.class)))
                .check(BRAID);
    }
}
