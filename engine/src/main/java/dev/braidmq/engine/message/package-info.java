/** What a message says of itself, in a form that every protocol can map to. */
@NullMarked
package dev.braidmq.engine.message;

import org.jspecify.annotations.NullMarked;
