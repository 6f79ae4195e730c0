package dev.braidmq.compat.amqp10;

import com.rabbitmq.client.amqp.Connection;
import com.rabbitmq.client.amqp.Environment;
import com.rabbitmq.client.amqp.Management;
import com.rabbitmq.client.amqp.impl.AmqpEnvironmentBuilder;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** A connection of RabbitMQ's client for all the tests of a class, and a name for each test's queues and exchanges. */
abstract class WithConnection {
    static final int PORT = Integer.parseInt(System.getenv("AMQP_PORT"));
    static final int PATIENCE_SECONDS = 60;

    static Environment environment;
    static Connection connection;
    static Management management;

    final String name = "java-" + UUID.randomUUID();

    @BeforeAll
    static void connect() {
        environment = new AmqpEnvironmentBuilder()
                .connectionSettings()
                .host("127.0.0.1")
                .port(PORT)
                .environmentBuilder()
                .build();
        connection = environment.connectionBuilder().build();
        management = connection.management();
    }

    @AfterAll
    static void disconnect() {
        environment.close();
    }

    static String declare(String queue, Management.QueueType type) {
        return management.queue(queue).type(type).declare().name();
    }
}
