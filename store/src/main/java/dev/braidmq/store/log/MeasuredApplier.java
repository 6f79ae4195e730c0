package dev.braidmq.store.log;

import dev.braidmq.store.format.FieldReader;
import java.util.function.LongConsumer;

/** Applies records, and says how much of the log each takes. */
public record MeasuredApplier(LogReplay.Applier applier, LongConsumer onRecord) implements LogReplay.Applier {
    @Override
    public void apply(int format, int type, FieldReader fields) {
        onRecord.accept((long) RecordHead.BYTES + fields.remainingBytes());
        applier.apply(format, type, fields);
    }
}
