/** Checks OAuth 2 tokens against their issuer's keys. A broker that takes none loads nothing of it. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.broker.oauth;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
