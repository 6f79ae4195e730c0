/** Users, logins and permissions: who may come in, and what they may then do. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.access;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
