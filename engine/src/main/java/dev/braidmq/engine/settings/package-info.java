/** What users can set on a queue, topic or exchange, as an argument or through a policy, and what is then in force. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.settings;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
