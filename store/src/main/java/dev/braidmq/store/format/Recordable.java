package dev.braidmq.store.format;

/** Something that can be a record in the log or in a checkpoint. */
public interface Recordable {
    /** Returns the number, from 1 to 254, that tells a reader how to decode the record. */
    int type();

    void writeTo(FieldWriter out);
}
