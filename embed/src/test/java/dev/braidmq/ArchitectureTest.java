package dev.braidmq;

import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.JavaPackage;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import org.jetbrains.annotations.ApiStatus;
import org.junit.jupiter.api.Test;

/** The rules of the public API. Those between the server's modules are in cli/. */
class ArchitectureTest {
    private static final JavaClasses BRAID = new ClassFileImporter().importPath("target/classes");

    private final List<JavaClass> api = BRAID.getPackage("dev.braidmq").getClasses().stream()
            .filter(type -> !type.isArray() && type.getModifiers().contains(JavaModifier.PUBLIC))
            .toList();

    /** A name that is added here is a promise for good. */
    @Test
    void thePublicApiIsTheseTypes() {
        assertThat(api)
                .extracting(JavaClass::getSimpleName)
                .containsExactlyInAnyOrder(
                        "Braid",
                        "Builder",
                        "BraidException",
                        "Destination",
                        "Message",
                        "MessageHandler",
                        "Port",
                        "QueueOptions",
                        "Source",
                        "SubscribeOptions",
                        "Subscription");
    }

    @Test
    void noPackagesFormACycle() {
        slices().matching("(**)").should().beFreeOfCycles().check(BRAID);
    }

    @Test
    void everyOtherPackageIsMarkedInternal() {
        assertThat(BRAID.stream().map(JavaClass::getPackage).distinct())
                .filteredOn(each -> !each.isAnnotatedWith(ApiStatus.Internal.class))
                .extracting(JavaPackage::getName)
                .containsExactly("dev.braidmq");
    }

    @Test
    void itsSignaturesNameOnlyItselfAndTheJdk() {
        List<JavaMember> members = api.stream()
                .flatMap(type -> type.getMembers().stream())
                .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
                .toList();

        assertThat(members)
                .isNotEmpty()
                .allSatisfy(member -> assertThat(member.getAllInvolvedRawTypes())
                        .allMatch(type -> type.getPackageName().matches("java\\..*|dev\\.braidmq")));
    }
}
