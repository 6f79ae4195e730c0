/** What all stored files share: names, headers, field encodings and the errors of reading them. */
@NullMarked
package dev.braidmq.store.format;

import org.jspecify.annotations.NullMarked;
