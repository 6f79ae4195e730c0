/** Regular expressions as RabbitMQ reads them: PCRE over bytes, with the character tables of Erlang. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.pcre;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
