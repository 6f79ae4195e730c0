package dev.braidmq.store.paged;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something that a damaged page held, and that no other page can give back.
 *
 * @param cause names the file and the page
 * @param scope who may be told of it, or null for anyone
 * @param what says it in an operator's words
 * @param count how many things that is, or 0 if it is not known
 * @param names those of the things whose names are known
 */
public record PageLoss(
        String pageId, String cause, @Nullable String scope, String what, long count, List<String> names) {}
