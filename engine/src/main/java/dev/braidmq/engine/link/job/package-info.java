/** Makes jobs of messages, as the clients of BullMQ, Sidekiq and Celery would add them to Redis. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.link.job;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
