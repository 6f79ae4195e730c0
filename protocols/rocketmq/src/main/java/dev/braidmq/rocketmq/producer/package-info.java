/** The requests of producers: sends, transactions and replies. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.rocketmq.producer;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
