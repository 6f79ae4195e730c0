package dev.braidmq.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.security.interfaces.ECPrivateKey;
import java.security.interfaces.RSAPrivateKey;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The keys were made by OpenSSL 3 for these tests, and protect nothing. */
class PemFilesTest {
    private static final Path KEYS = Path.of("src/test/resources/keys");
    private static final String PASSWORD = "sésame";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {"rsa-pkcs1", "rsa-pkcs1-aes256", "ec-sec1", "ec-sec1-des3", "ec-pkcs8-aes256", "ec-pkcs8-des3"})
    void everyUsualFormGivesTheSameKey(String name) throws Exception {
        String kind = name.substring(0, name.indexOf('-'));
        String password = name.matches(".*(aes256|des3)") ? PASSWORD : null;
        String text = Files.readString(KEYS.resolve(name + ".pem"));
        Path fromWindows = Files.writeString(folder.resolve("key"), "\ufeff" + text.replace("\n", "\r\n"));
        Object expected = secretOf(key(kind, KEYS.resolve(kind + "-pkcs8.pem"), null));

        assertThat(secretOf(key(kind, KEYS.resolve(name + ".pem"), password))).isEqualTo(expected);
        assertThat(secretOf(key(kind, fromWindows, password))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "ec-pkcs8-aes256.pem, , set BRAID_TLS_KEY_PASSWORD",
        "ec-pkcs8-aes256.pem, wrong, --tls-key-password is wrong",
        "ec-sec1-des3.pem, wrong, --tls-key-password is wrong",
        "ec-sec1.pem, needless, leave out --tls-key-password",
        "ec-pkcs8-scrypt.pem, sésame, convert it with openssl",
        "rsa-pkcs1.pem, , does not hold the certificate's key",
        "ec.crt, , holds no key"
    })
    void aKeyThatCannotBeUsedIsNamedWithTheWayOut(String name, String password, String advice) {
        assertThatThrownBy(() -> key("ec", KEYS.resolve(name), password))
                .isInstanceOf(IOException.class)
                .hasMessageContainingAll(name, advice);
    }

    @Test
    void aChainThatIsCutShortIsRefused() throws Exception {
        String one = Files.readString(KEYS.resolve("ec.crt"));
        Path file = Files.writeString(folder.resolve("chain"), one + one.substring(0, 200));

        assertThatThrownBy(() -> PemFiles.certificates(file)).hasMessageContaining("block without an end");
    }

    @Test
    void aChainThatRepeatsACertificateIsNamed() throws Exception {
        String one = Files.readString(KEYS.resolve("ec.crt"));
        Path file = Files.writeString(folder.resolve("chain"), one + one);

        assertThatThrownBy(() -> Tls.read(file, KEYS.resolve("ec-pkcs8.pem"), null, null, Runnable::run))
                .hasMessageContaining(file + " is not a chain");
    }

    private static PrivateKey key(String kind, Path file, String password) throws IOException {
        return PemFiles.keyFor(PemFiles.certificates(KEYS.resolve(kind + ".crt"))[0], file, password);
    }

    private static Object secretOf(PrivateKey key) {
        return key instanceof ECPrivateKey curve ? curve.getS() : ((RSAPrivateKey) key).getPrivateExponent();
    }
}
