/** Users, their passwords and their permissions, as values. */
@NullMarked
package dev.braidmq.engine.access;

import org.jspecify.annotations.NullMarked;
