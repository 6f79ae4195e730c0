/** What queues, channels and topics have in common, and the one way by which a message is appended to any of them. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.mailbox;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
