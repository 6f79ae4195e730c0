/** The bytes of AMQP 0-9-1: frames, fields, tables and message properties. */
@NullMarked
package dev.braidmq.amqp.wire;

import org.jspecify.annotations.NullMarked;
