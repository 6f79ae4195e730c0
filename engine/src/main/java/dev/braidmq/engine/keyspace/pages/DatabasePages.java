package dev.braidmq.engine.keyspace.pages;

/**
 * The ranges of the paged map that hold one database's keys. Values are in the order of their serials, so keys that are made
 * together share pages whatever their names are, and a serial is a cursor for a scan.
 *
 * @param id is 0 while the database has had no key since it was last flushed
 * @param names name: serial
 * @param values serial: name, expiry, type and the value
 * @param expiries time and serial: name
 * @param marks mark and serial: name
 */
public record DatabasePages(long id, Prefix names, Prefix values, Prefix expiries, Prefix marks) {
    public static final DatabasePages NONE = of(0);

    public static DatabasePages of(long id) {
        Prefix all = Prefix.DATABASES.then(id);
        return new DatabasePages(id, all.then(1), all.then(2), all.then(3), all.then(4));
    }

    public byte[] expiryKey(long millis, long serial) {
        return expiries.then(millis).key(serial);
    }
}
