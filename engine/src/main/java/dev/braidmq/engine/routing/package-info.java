/** How each type of exchange matches a message against its bindings. */
@NullMarked
package dev.braidmq.engine.routing;

import org.jspecify.annotations.NullMarked;
