/** What an operator does with a backlog: peek, redrive, replay and spread. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.backlog;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
