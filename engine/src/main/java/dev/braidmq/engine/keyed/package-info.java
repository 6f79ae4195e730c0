/** Order by key and fair shares: which message a queue or channel with those settings delivers next. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.keyed;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
