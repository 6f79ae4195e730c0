package dev.braidmq.broker.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.security.auth.x500.X500Principal;

/** Where in a client's certificate its user's name is. Each gives the name that RabbitMQ does. */
public enum CertificateField {
    DISTINGUISHED_NAME,
    COMMON_NAME,
    DNS,
    EMAIL,
    URI;

    /** For the attributes that RFC 4514 would write as numbers. */
    private static final Map<String, String> KEYWORDS = Map.of(
            "2.5.4.4", "SN",
            "2.5.4.5", "SERIALNUMBER",
            "2.5.4.12", "TITLE",
            "2.5.4.42", "GIVENNAME",
            "2.5.4.43", "INITIALS",
            "2.5.4.44", "GENERATIONQUALIFIER",
            "2.5.4.65", "PSEUDONYM",
            "1.2.840.113549.1.9.1", "EMAILADDRESS");

    /** An attribute's type, its value, and what parts it from the next. */
    private static final Pattern ATTRIBUTE = Pattern.compile("(?s)([^=]+)=((?:\\\\.|[^\\\\,+])*+)([,+]?)");

    Optional<String> in(X509Certificate certificate) {
        return switch (this) {
            case DISTINGUISHED_NAME ->
                Optional.of(attributes(certificate)
                        .map(each -> each.group(1) + "=" + escape(textOf(each)) + each.group(3))
                        .collect(Collectors.joining()));
            case COMMON_NAME ->
                attributes(certificate)
                        .filter(each -> each.group(1).equals("CN"))
                        .map(CertificateField::textOf)
                        .reduce((later, earlier) -> earlier + "," + later);
            case EMAIL -> alternativeName(certificate, 1);
            case DNS -> alternativeName(certificate, 2);
            case URI -> alternativeName(certificate, 6);
        };
    }

    private static Stream<MatchResult> attributes(X509Certificate certificate) {
        return ATTRIBUTE
                .matcher(certificate.getSubjectX500Principal().getName(X500Principal.RFC2253, KEYWORDS))
                .results();
    }

    /** The JDK writes a NUL as two zeros, and escapes any other character as itself. */
    private static String textOf(MatchResult attribute) {
        return Pattern.compile("(?s)\\\\(00|.)")
                .matcher(attribute.group(2))
                .replaceAll(escaped -> escaped.group(1).length() == 2 ? "\0" : "$1");
    }

    private static String escape(String value) {
        byte[] bytes = value.getBytes(UTF_8);
        StringBuilder escaped = new StringBuilder();
        for (int at = 0; at < bytes.length; at++) {
            char next = (char) Byte.toUnsignedInt(bytes[at]);
            if (next < ' ' || next >= '~') {
                escaped.append('\\').append(HexFormat.of().withUpperCase().toHexDigits(bytes[at]));
                continue;
            }
            boolean isSpecial = "\"+,;<>\\".indexOf(next) >= 0
                    || (next == '#' && at == 0)
                    || (next == ' ' && (at == 0 || at == bytes.length - 1));
            escaped.append(isSpecial ? "\\" : "").append(next);
        }
        return escaped.toString();
    }

    private static Optional<String> alternativeName(X509Certificate certificate, int type) {
        try {
            return Stream.ofNullable(certificate.getSubjectAlternativeNames())
                    .flatMap(Collection::stream)
                    .filter(name -> name.get(0).equals(type))
                    .map(name -> (String) name.get(1))
                    .findFirst();
        } catch (CertificateParsingException malformed) {
            return Optional.empty();
        }
    }
}
