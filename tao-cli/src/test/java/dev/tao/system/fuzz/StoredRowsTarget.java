package dev.tao.system.fuzz;

import dev.tao.cli.mirror.MirrorCodecs;
import dev.tao.node.commit.CommitCodecs;
import dev.tao.node.derive.DeriveCodecs;
import dev.tao.protocol.index.DueTimes;
import dev.tao.protocol.index.Total;
import dev.tao.protocol.job.Cascade;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.mirror.Mark;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.protocol.write.OutboxMessage;
import dev.tao.protocol.write.Resolution;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Fields;
import dev.tao.schema.SharedEdges;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.Type;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.sql.Beacon;
import dev.tao.sql.jdbc.JdbcCodecs;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** What tao stores for itself. The first byte picks the kind, so a new one goes last. */
final class StoredRowsTarget implements Target {
    private static final Resolution RESOLUTION = new Resolution(Samples.EDGE, 9, 3, List.of(Samples.EDGE));
    private static final Type JOBS = Samples.SCHEMA.type(SystemTypes.JOBS);

    private final List<Codec<?>> codecs = List.of(
            JdbcCodecs.logRow(),
            JdbcCodecs.moveState(),
            CommitCodecs.intent(),
            CommitCodecs.receipt(RESOLUTION),
            MirrorCodecs.checkpoint(),
            job(),
            Codec.ofStream(Samples.MARK, Mark::read, Mark::write),
            Codec.ofStream(Gates.purge(3, 4, 2).and(Gates.mirror(5, 6)).and(Gates.INTENTS), Gates::read, Gates::write),
            Codec.ofStream(
                    new Beacon(
                            -1,
                            "a:1",
                            List.of(new Beacon.Use(3, Beacon.Admission.CONFIRMED)),
                            List.of(new Beacon.Verdict(2, 0, true))),
                    Beacon::read,
                    Beacon::write),
            Codec.<OutboxMessage>ofStream(RESOLUTION, OutboxMessage::read, OutboxMessage::write),
            Codec.of(
                    new Total(0, 3, 9),
                    data -> Total.of(0, data),
                    total -> total.toRow(1, 0).data()),
            Codec.of(
                    Map.<Key, Long>of(Samples.EDGE, -5L),
                    DueTimes::decode,
                    times -> DueTimes.toRow(times, 1, 0).data()),
            CommitCodecs.vote(),
            CommitCodecs.reclaimableTombstone(),
            DeriveCodecs.holders());

    @Override
    public List<Blob> seeds() {
        return IntStream.range(0, codecs.size())
                .mapToObj(i -> ByteWriter.encode(
                        out -> out.u8(i).raw(codecs.get(i).sample().array())))
                .toList();
    }

    @Override
    public int everydayInputs() {
        return 2000;
    }

    @Override
    public boolean check(byte[] input) {
        return input.length > 0
                && (input[0] & 0xff) < codecs.size()
                && codecs.get(input[0]).check(Arrays.copyOfRange(input, 1, input.length));
    }

    /** The record inside the one field of a job's row. */
    private static Codec<JobState> job() {
        var erased = new Cascade.Erased(8, 99, true);
        return Codec.of(
                JobState.erasing(new ObjectKey(7, 1), SharedEdges.KEEP)
                        .atStartOf("edges")
                        .at(3, ScanCursor.after(Samples.EDGE))
                        .withCascade(new Cascade(
                                4,
                                List.of(new Cascade.Referrer(5, 7)),
                                List.of(erased),
                                6,
                                List.of(new Cascade.Target(1, erased))))
                        .withClashes(List.of(2L)),
                data -> JobState.of(Samples.SCHEMA, FieldCodec.encode(JOBS, Fields.of(SystemTypes.DATA, data.array()))),
                job -> job.kind() == null
                        ? null
                        : Blob.wrap(FieldCodec.decode(JOBS, job.toFields(Samples.SCHEMA))
                                .getBytes(SystemTypes.DATA)));
    }
}
