/** The commands that touch no key's value: logging in, CLIENT, CONFIG, INFO, pub/sub and transactions. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.redis.server;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
