package dev.tao.sql.jdbc;

import dev.tao.protocol.job.JobState;
import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.write.OutboxMessage;
import dev.tao.protocol.write.RequestId;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.AssocType;
import dev.tao.schema.Schema;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.Type;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import dev.tao.sql.MoveState;
import dev.tao.system.fuzz.Parsing;
import dev.tao.system.fuzz.Samples;
import dev.tao.system.fuzz.Target;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** A row of format 1, after a byte that picks its kind. Once converted, it must mean what it meant before. */
public final class Format1Target implements Target {
    private static final String JOB = "061b02000000c89ea5bfb48d9203f084b9c3b48d920308200000000001";
    private static final String ROW = "0000090100";
    private static final String STEP = "00" + "010205" + "01" + ROW + "09";

    /**
     * @param before what a row of format 1 means
     * @param after what the converted row means
     */
    private record Kind(
            String sample, UnaryOperator<Blob> convert, Function<ByteReader, ?> before, Function<Blob, ?> after) {}

    private static final Kind SCHEMA =
            new Kind(Format1Rows.SCHEMA, Format1Converter::schema, in -> meaningOf(Format1Reader.schema(in)), data -> {
                Schema schema = Schema.read(new ByteWriter().blob(data).reader());
                return meaningOf(new Format1Reader.OldSchema(schema.version(), schema.filling(), schema.types()));
            });

    private static final List<Kind> KINDS = List.of(
            SCHEMA,
            new Kind(
                    "02ac0205060401",
                    Format1Converter::gates,
                    Format1Reader::gates,
                    data -> Gates.read(new ByteReader(data))),
            new Kind(
                    "03ffffffffffffffff0207080201000a0b",
                    Format1Converter::moveState,
                    Format1Reader::moveState,
                    data -> MoveStateCodec.decode(MoveState.State.LEAVING.number(), data)),
            new Kind(
                    "02" + "07050500b06dd8e4ecc4b48d92030400" + "010205" + ROW,
                    Format1Converter::outbox,
                    Format1Reader::outbox,
                    data -> new ByteReader(data).list(OutboxMessage::read)),
            new Kind(
                    "0b02" + STEP + "010a" + STEP + "0200",
                    data -> Format1Converter.result(data, Format1Reader.SHARDS).orElse(Blob.EMPTY),
                    Format1Reader::result,
                    data -> WriteResult.read(new ByteReader(data))),
            new Kind(JOB, Format1Converter::jobFields, Format1Reader::job, Format1Target::job),
            new Kind(
                    "01" + "00".repeat(31) + "09" + "03"
                            + ("09" + "01e4fa0104" + "03" + "000009011d" + JOB + "0001")
                            + ("09" + "010205" + "01" + ROW + "02")
                            + ("09" + "010200" + "00" + "02")
                            + "01" + "07".repeat(16) + "01",
                    Format1Converter::logEntry,
                    in -> meaningOf(in, data -> Format1Reader.job(new ByteReader(data))),
                    data -> meaningOf(new ByteReader(data), Format1Target::job)));

    @Override
    public List<Blob> seeds() {
        return IntStream.range(0, KINDS.size())
                .mapToObj(i -> ByteWriter.encode(out ->
                        out.u8(i).raw(HexFormat.of().parseHex(KINDS.get(i).sample()))))
                .toList();
    }

    @Override
    public int everydayInputs() {
        return 1000;
    }

    @Override
    public boolean check(byte[] input) {
        if (input.length == 0 || (input[0] & 0xff) >= KINDS.size()) {
            return false;
        }
        Kind kind = KINDS.get(input[0]);
        Blob old = Blob.wrap(Arrays.copyOfRange(input, 1, input.length));
        Optional<Blob> converted = Parsing.attempt(
                input, MalformedException.class, () -> kind.convert().apply(old));
        Optional<?> before = unlessMalformed(() -> kind.before().apply(new ByteReader(old)));
        if (before.isEmpty()) {
            return false;
        }
        Parsing.require(converted.isPresent(), "it refused %s", before.get());
        Optional<?> after = unlessMalformed(() -> kind.after().apply(converted.get()));
        // The reader of format 1 does not check that a schema's parts fit together.
        if (after.isPresent() || !kind.equals(SCHEMA)) {
            Parsing.same(before, after);
        }
        return after.isPresent();
    }

    private static Optional<?> unlessMalformed(Supplier<?> reader) {
        try {
            return Optional.of(reader.get());
        } catch (MalformedException e) {
            return Optional.empty();
        }
    }

    private static JobState job(Blob fields) {
        JobState job = JobState.of(Samples.SCHEMA, fields);
        JobState.Progress at = job.progress();
        return job.atStartOf("").at(at.shard(), at.after()).awaiting(at.awaited());
    }

    /** Only the jobs in a log entry differ between the formats. */
    private static List<?> meaningOf(ByteReader in, Function<Blob, JobState> job) {
        LogEntry entry = LogEntry.read(in);
        List<Object> parts = new ArrayList<>(List.of(entry.shard(), entry.previous(), entry.position()));
        for (Change change : entry.changes()) {
            if (change instanceof Change.Redacted) {
                throw new MalformedException("a redacted change is never stored");
            }
            parts.add(
                    change instanceof Change.OfRow of && holdsJob(of)
                            ? List.of(
                                    of.stamp(),
                                    of.key(),
                                    of.row().withData(Blob.EMPTY),
                                    of.oldTime(),
                                    of.count(),
                                    job.apply(of.row().data()))
                            : change);
        }
        parts.add(in.hasMore() ? in.list(RequestId::read) : List.of());
        return parts;
    }

    private static boolean holdsJob(Change.OfRow change) {
        int type = change.key().type();
        return (type == SystemTypes.JOBS || type == SystemTypes.FINISHED_JOBS)
                && change.row().data().size() > 0;
    }

    private static List<?> meaningOf(Format1Reader.OldSchema schema) {
        return List.of(
                schema.version(),
                schema.filling(),
                schema.types().stream().map(Format1Target::meaningOf).toList());
    }

    /** A default of bytes has no equality of its own. */
    private static List<?> meaningOf(Type type) {
        return List.of(
                type.number(),
                type.name(),
                type.lastField(),
                type instanceof AssocType assoc
                        ? List.of(assoc.from(), assoc.to(), assoc.inverse(), assoc.limit())
                        : List.of(),
                type.fields().stream()
                        .map(field -> Arrays.asList(
                                field.number(),
                                field.name(),
                                field.type(),
                                field.defaultValue() instanceof byte[] bytes ? Blob.wrap(bytes) : field.defaultValue()))
                        .toList());
    }
}
