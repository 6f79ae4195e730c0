/** Wires the modules into a broker, and starts and stops it. */
@NullMarked
package dev.braidmq.server;

import org.jspecify.annotations.NullMarked;
