/** NSQ's TCP protocol, and the HTTP APIs of nsqd and nsqlookupd. Owned by the engine thread. */
@NullMarked
package dev.braidmq.nsq;

import org.jspecify.annotations.NullMarked;
