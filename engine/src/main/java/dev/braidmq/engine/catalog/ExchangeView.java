package dev.braidmq.engine.catalog;

import dev.braidmq.engine.routing.ExchangeSpec;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.stats.Flow;
import org.jspecify.annotations.Nullable;

/** An exchange. In its flow, what came in counts as published, and what it found a way for as delivered. */
public record ExchangeView(
        String vhost,
        String name,
        ExchangeSpec spec,
        @Nullable Policy policy,
        int bindings,
        long delayed,
        Flow flow) {}
