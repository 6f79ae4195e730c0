/** EVAL and SCRIPT, and the commands that a running script sends. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.redis.script;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
