package dev.tao.loadtest.history;

import dev.tao.schema.AssocType;
import dev.tao.schema.Field;
import dev.tao.schema.FieldType;
import dev.tao.schema.Fields;
import dev.tao.schema.ObjectType;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Makes random fields for a row: always the mark, and values of every type for some of the others. */
record RandomFields(TrafficState traffic) {
    private static final List<String> TEXTS = List.of("", "a", "\"q\" \\ \n", "Zoë 世界 \uD83D\uDE00", "\0");
    private static final int SMALL_BYTES = 24;

    /** Larger than the data that a commit reads with a row, and than a chunk of a cached list. */
    private static final int LARGE_BYTES = 20 << 10;

    private static final int LARGEST_EDGE_BYTES = AssocType.BYTES_MAX - 100;

    /** Five still fit in a transaction. */
    private static final int LARGEST_OBJECT_BYTES = ObjectType.BYTES_MAX / 4;

    Fields whole(RowKey rowKey, long mark) {
        return draw(rowKey, mark, anySize(rowKey), false);
    }

    Fields small(RowKey rowKey, long mark) {
        return draw(rowKey, mark, SMALL_BYTES, false);
    }

    /** It also unsets some fields. */
    Fields patch(RowKey rowKey, long mark) {
        return draw(rowKey, mark, anySize(rowKey), true);
    }

    private int anySize(RowKey rowKey) {
        if (!traffic.shape.largeRows() || !traffic.oneIn(8)) {
            return SMALL_BYTES;
        }
        return !traffic.oneIn(8) ? LARGE_BYTES : rowKey.isObject() ? LARGEST_OBJECT_BYTES : LARGEST_EDGE_BYTES;
    }

    private Fields draw(RowKey rowKey, long mark, int bytesMax, boolean unsets) {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        for (Field field : rowKey.typeIn(traffic.cluster.schema()).fields()) {
            if (traffic.oneIn(2)) {
                values.put(field.name(), unsets && traffic.oneIn(3) ? null : anyValue(field.type(), bytesMax));
            }
        }
        values.put(RowValue.MARK, mark);
        return Fields.of(values);
    }

    private Object anyValue(FieldType type, int bytesMax) {
        RandomGenerator random = traffic.random;
        return switch (type) {
            case STRING -> traffic.anyOf(TEXTS) + (random.nextBoolean() ? "" : random.nextInt(1000));
            case INT -> random.nextLong() >> random.nextInt(Long.SIZE);
            case ID -> random.nextLong() >>> random.nextInt(1, Long.SIZE);
            case FLOAT -> random.nextGaussian();
            case BOOL -> random.nextBoolean();
            case TIME -> Instant.ofEpochMilli(random.nextLong() >> random.nextInt(Long.SIZE));
            case BYTES -> {
                byte[] bytes = new byte[random.nextInt(bytesMax + 1)];
                random.nextBytes(bytes);
                yield bytes;
            }
        };
    }
}
