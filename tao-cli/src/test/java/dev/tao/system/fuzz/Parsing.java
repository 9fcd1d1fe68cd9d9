package dev.tao.system.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.sun.management.ThreadMXBean;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.protocol.wire.HandshakeResponse;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Runs a parser under the rules that hold for all of them. */
public final class Parsing {
    private static final ThreadMXBean THREADS = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    /** Added to every budget. {@link Fuzzer} sets it, since Jazzer's hooks allocate too. */
    static final String HOOK_BYTES_PROPERTY = "tao.fuzz.hook.bytes";

    private static final long HOOK_BYTES = Long.getLong(HOOK_BYTES_PROPERTY, 0);

    /** What a parser may allocate in all, garbage included. */
    public enum Budget {
        /** The fixed part is enough for an exception and its stack trace. */
        BINARY(32 << 10, 128),
        TEXT(1 << 20, 2 << 10),
        /** For one that plans a query, or reads its input in several ways to find the right one. */
        SEARCH(16 << 20, 32 << 10);

        private final long fixedBytes;
        private final long bytesPerByte;

        Budget(long fixedBytes, long bytesPerByte) {
            this.fixedBytes = fixedBytes;
            this.bytesPerByte = bytesPerByte;
        }
    }

    private Parsing() {}

    public static <T> Optional<T> attempt(byte[] input, Class<? extends RuntimeException> refusal, Supplier<T> parser) {
        return attempt(Budget.BINARY, input.length, refusal, parser);
    }

    public static <T> Optional<T> attempt(String input, Class<? extends RuntimeException> refusal, Supplier<T> parser) {
        return attempt(Budget.TEXT, input.length(), refusal, parser);
    }

    /** The value, or nothing if the parser threw {@code refusal}. It may allocate only in proportion to the input. */
    public static <T> Optional<T> attempt(
            Budget budget, int length, Class<? extends RuntimeException> refusal, Supplier<T> parser) {
        long bytesMax = HOOK_BYTES + budget.fixedBytes + budget.bytesPerByte * length;
        for (int run = 1; ; run++) {
            long before = THREADS.getCurrentThreadAllocatedBytes();
            Optional<T> value = orRefused(refusal, parser);
            long allocated = THREADS.getCurrentThreadAllocatedBytes() - before;
            if (allocated <= bytesMax) {
                return value;
            }
            // Loading and linking code allocates too, but only once.
            require(run < 3, "%s bytes of input made it allocate %s", length, allocated);
        }
    }

    /** Stored fields, or nothing if they are malformed or of a newer schema. */
    static Optional<Fields> fields(Type type, Blob data) {
        return attempt(data.array(), MalformedException.class, () -> {
                    try {
                        return Optional.of(FieldCodec.decode(type, data));
                    } catch (TaoException e) {
                        same(ErrorCode.UNKNOWN_TYPE, e.code());
                        return Optional.<Fields>empty();
                    }
                })
                .flatMap(fields -> fields);
    }

    /** What decodes must encode to bytes that decode, with none left over, to an equal value. */
    static <T> Optional<T> roundTrip(byte[] input, Function<ByteReader, T> read, BiConsumer<T, ByteWriter> write) {
        Optional<T> decoded = attempt(input, MalformedException.class, () -> read.apply(new ByteReader(input)));
        decoded.ifPresent(value -> {
            var again = new ByteReader(ByteWriter.encode(out -> write.accept(value, out)));
            same(comparable(value), comparable(read.apply(again)));
            require(!again.hasMore(), "bytes are left after %s", value);
        });
        return decoded;
    }

    /** Reads a reply, which must be one JSON value. */
    public static JsonNode json(byte[] reply) {
        try {
            return JSON.readTree(reply);
        } catch (IOException e) {
            throw new AssertionError("the reply is no JSON: " + new String(reply, UTF_8), e);
        }
    }

    public static void same(Object expected, Object actual) {
        require(expected.equals(actual), "expected %s but got %s", expected, actual);
    }

    @SuppressWarnings("AnnotateFormatMethod")
    public static void require(boolean holds, String otherwise, Object... values) {
        if (!holds) {
            throw new AssertionError(otherwise.formatted(values));
        }
    }

    private static <T> Optional<T> orRefused(Class<? extends RuntimeException> refusal, Supplier<T> parser) {
        try {
            return Optional.of(parser.get());
        } catch (RuntimeException e) {
            if (!refusal.isInstance(e) || (e instanceof TaoException ours && ours.code() == ErrorCode.INTERNAL)) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /** Schemas and exceptions have no equality of their own. */
    private static Object comparable(Object value) {
        if (value instanceof HandshakeResponse welcome) {
            Cluster cluster = welcome.cluster();
            return List.of(
                    welcome.version(),
                    welcome.nodeId(),
                    welcome.follower(),
                    cluster.id(),
                    cluster.shardCount(),
                    cluster.schema().describe());
        }
        if (value instanceof Schema schema) {
            return List.of(schema.version(), schema.filling(), schema.describe());
        }
        if (value instanceof AdminCall.AlterSchema alter) {
            return List.of(alter.fromVersion(), comparable(alter.declared()), alter.toDelete());
        }
        return value instanceof TaoException error ? List.of(error.code(), error.getMessage()) : value;
    }
}
