/** The patterns of policies and permissions, which mean what they do in PCRE, and what the grammars of SQL filters share. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.pattern;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
