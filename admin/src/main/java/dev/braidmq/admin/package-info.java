/** The HTTP port: health checks, and the management of vhosts, users, permissions and policies. */
@NullMarked
package dev.braidmq.admin;

import org.jspecify.annotations.NullMarked;
