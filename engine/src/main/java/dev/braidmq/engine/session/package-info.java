/** What protocols and the HTTP API hold: sessions, the list of connections, and the commands on whole vhosts. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.session;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
