/**
 * The audit trail and the log of connections. A command that has changed something tells its {@link
 * dev.braidmq.engine.audit.Actor}, and the {@link dev.braidmq.engine.audit.AuditTrail} writes a line. All of it is
 * volatile.
 */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.audit;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
