/** A Spring Boot application written for RabbitMQ, which knows nothing of Braid. */
@NullMarked
package dev.braidmq.compat.spring;

import org.jspecify.annotations.NullMarked;
