package dev.braidmq.engine.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.access.Permission.Right;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScopesTest {
    @ParameterizedTest
    @CsvSource({
        "read:*/*, /, any, true",
        "read:%2F/orders, /, orders, true",
        "read:%2F/orders, /, orders.dead, false",
        "read:%2F/orders, shop, orders, false",
        "write:*/*, /, orders, false",
        "read:s*p/a.*, shop, a.b, true",
        "read:*/a.*, /, axb, false",
        "read:*/a*b*c, /, a-b-b-c, true",
        "read:*/ab*ba, /, aba, false",
        "read:*/a%2A, /, a*, true",
        "read:*/a%2A, /, ab, false",
        "read:*/orders/key, /, orders, true",
        "read:*/{vhost}-{sub}-*, shop, shop-ann-1, true",
        "read:*/{vhost}-{sub}-*, shop, shop-bob-1, false",
        "read:*/{star}, /, orders, false",
        "read:*/{missing}*, /, orders, false",
        "read:*/%zz*, /, %zz, false",
        "read:*, /, orders, false",
        "read:*/*/*/*, /, orders, false"
    })
    void aScopeGrantsWhatItsPartsMatchWhole(String scope, String vhost, String name, boolean granted) {
        Permission permission = new Scopes(List.of(scope), Map.of("sub", "ann", "star", "*")).permissionIn(vhost);

        assertThat(permission != null && permission.grants(Right.READ, name)).isEqualTo(granted);
        if (permission != null) {
            assertThat(Permission.of("", "", permission.read().source()).grants(Right.READ, name))
                    .as("the pattern that is shown")
                    .isEqualTo(granted);
        }
    }

    @Test
    void routingKeysNeedAThirdPart() {
        Scopes scopes = new Scopes(List.of("write:*/*", "write:*/events/eu.*", "read:*/*/*"), Map.of());

        assertThat(scopes.keysOf(Right.WRITE, "/", "events")).accepts("eu.fr").rejects("us.ny");
        assertThat(scopes.keysOf(Right.WRITE, "/", "other")).rejects("eu.fr");
        assertThat(scopes.keysOf(Right.READ, "/", "events")).isNull();
    }
}
