/** What every protocol needs of a socket: listeners, TLS, limits, back-pressure and output held for commit. */
@NullMarked
package dev.braidmq.net;

import org.jspecify.annotations.NullMarked;
