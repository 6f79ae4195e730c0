/** HTTP/1.1 for any service on the engine thread, with the same bounds and waits as other protocols. */
@NullMarked
package dev.braidmq.net.http;

import org.jspecify.annotations.NullMarked;
