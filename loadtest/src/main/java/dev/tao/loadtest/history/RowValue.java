package dev.tao.loadtest.history;

import dev.tao.schema.Fields;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * An object or an edge as a client sees it.
 *
 * @param mark the number of the write that produced it, which is stored in a field; 0 if a reply lacks it
 * @param version 0 if no reply has reported it
 * @param others its other fields, with a checksum in place of bytes, so that a long history stays small
 */
public record RowValue(long mark, long time, long version, Map<String, Object> others) {
    static final String MARK = "mark";

    private record Checksum(int length, long crc) {}

    public static RowValue of(Fields fields, long time, long version) {
        Map<String, Object> others = new TreeMap<>();
        for (String name : fields.names()) {
            Object value = fields.get(name);
            if (value != null) {
                others.put(name, value instanceof byte[] bytes ? checksum(bytes) : value);
            }
        }
        return new RowValue(others.remove(MARK) instanceof Long mark ? mark : 0, time, version, others);
    }

    /** Returns a field's value, or null if it has none. */
    @Nullable
    Object get(String name) {
        return name.equals(MARK) ? (Object) mark : others.get(name);
    }

    /** Returns the value of an {@code int} field, or 0 if it has none. */
    long amount(String name) {
        return get(name) instanceof Long number ? number : 0;
    }

    RowValue at(long newTime, long newVersion) {
        return new RowValue(mark, newTime, newVersion, others);
    }

    /** Returns this row with the named fields taken from another. */
    RowValue with(Set<String> names, RowValue source) {
        Map<String, Object> mixed = new TreeMap<>(others);
        mixed.keySet().removeAll(names);
        source.others.forEach((name, value) -> {
            if (names.contains(name)) {
                mixed.put(name, value);
            }
        });
        return new RowValue(names.contains(MARK) ? source.mark : mark, time, version, mixed);
    }

    /** Whether all but the versions agree. */
    boolean hasContentOf(RowValue other) {
        return mark == other.mark && time == other.time && others.equals(other.others);
    }

    @Override
    public String toString() {
        return "mark " + mark + ", time " + time + (version == 0 ? "" : ", version " + version)
                + (others.isEmpty() ? "" : ", " + others);
    }

    private static Checksum checksum(byte[] bytes) {
        var crc = new CRC32();
        crc.update(bytes);
        return new Checksum(bytes.length, crc.getValue());
    }
}
