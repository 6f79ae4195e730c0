package dev.braidmq.engine;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** A newcomer finds their way by docs/architecture.md, so what it says of the tree must be so. */
class ArchitecturePageTest {
    private static final Path PAGE = Path.of("../docs/architecture.md");
    private static final String PREFIX = "dev.braidmq.engine.";

    @Test
    void theFilesThatItLinksToExist() throws IOException {
        List<String> links = matches("(?m)^\\[\\w+]: (\\S+)$", Files.readString(PAGE));

        assertThat(links)
                .isNotEmpty()
                .allSatisfy(link -> assertThat(PAGE.resolveSibling(link)).exists());
    }

    @Test
    void itListsEveryPackageAfterThoseThatItUses() throws IOException {
        String page = Files.readString(PAGE);
        String table = page.substring(page.indexOf("| Packages | Hold |"), page.indexOf("`EngineArchitectureTest`"));
        List<String> listed = matches("`([a-z0-9]+)`", table);
        List<JavaClass> classes = new ClassFileImporter()
                        .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
                        .importPackages("dev.braidmq.engine")
                        .stream()
                        .filter(ArchitecturePageTest::isInAFeature)
                        .toList();

        assertThat(classes.stream().map(ArchitecturePageTest::featureOf).distinct())
                .containsExactlyInAnyOrderElementsOf(listed);
        assertThat(classes.stream()
                        .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                        .filter(use -> isInAFeature(use.getTargetClass()))
                        .filter(use -> listed.indexOf(featureOf(use.getTargetClass()))
                                > listed.indexOf(featureOf(use.getOriginClass())))
                        .map(Dependency::getDescription))
                .isEmpty();
    }

    private static boolean isInAFeature(JavaClass type) {
        return type.getPackageName().startsWith(PREFIX);
    }

    private static String featureOf(JavaClass type) {
        return type.getPackageName().substring(PREFIX.length()).split("\\.", -1)[0];
    }

    private static List<String> matches(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
