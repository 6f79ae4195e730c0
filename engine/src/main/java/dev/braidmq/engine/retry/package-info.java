/** What becomes of a message that a consumer could not handle: another attempt after a while, or a dead letter. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.retry;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
