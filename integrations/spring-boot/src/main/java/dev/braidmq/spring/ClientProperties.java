package dev.braidmq.spring;

import dev.braidmq.Braid;
import dev.braidmq.Port;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;
import org.springframework.core.env.PropertySource;

/**
 * Points Spring's clients at the broker, over whatever the application says, so that a test never reaches the production
 * server. That is why the properties that beat a host and a port are set too. A client whose port is off is left alone.
 */
final class ClientProperties extends PropertySource<LazyBroker> {
    private record Property(Port port, Function<String, Object> ofAddress) {}

    private final Map<String, Property> properties;

    ClientProperties(LazyBroker broker, Environment environment) {
        super("braid", broker);
        this.properties = Map.of(
                "spring.rabbitmq.host", new Property(Port.AMQP, ClientProperties::hostOf),
                "spring.rabbitmq.port", new Property(Port.AMQP, ClientProperties::portOf),
                "spring.rabbitmq.addresses", new Property(Port.AMQP, address -> address),
                "spring.rabbitmq.username", new Property(Port.AMQP, address -> broker.setting("default-user", "guest")),
                "spring.rabbitmq.password", new Property(Port.AMQP, address -> broker.setting("default-pass", "guest")),
                "spring.data.redis.host", new Property(Port.REDIS, ClientProperties::hostOf),
                "spring.data.redis.port", new Property(Port.REDIS, ClientProperties::portOf),
                "spring.data.redis.url", new Property(Port.REDIS, address -> redisUrl(address, broker, environment)),
                "rocketmq.name-server", new Property(Port.ROCKETMQ, address -> address));
    }

    @Override
    public @Nullable Object getProperty(String name) {
        Property property = properties.get(name);
        if (property == null) {
            return null;
        }
        Braid braid = source.get();
        return braid.addresses().containsKey(property.port)
                ? property.ofAddress.apply(braid.address(property.port))
                : null;
    }

    private static String redisUrl(String address, LazyBroker broker, Environment environment) {
        String user = broker.setting("default-user", "");
        // Spring takes Redis's credentials only from the URL, once there is one.
        String login = user.isEmpty() || broker.setting("allow-anonymous", "").isEmpty()
                ? ""
                : escape(user) + ":" + escape(broker.setting("default-pass", "")) + "@";
        return "redis://" + login + address + "/" + environment.getProperty("spring.data.redis.database", "0");
    }

    private static String escape(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
    }

    private static String hostOf(String address) {
        return URI.create("tcp://" + address).getHost();
    }

    private static int portOf(String address) {
        return URI.create("tcp://" + address).getPort();
    }
}
