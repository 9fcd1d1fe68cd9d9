package dev.tao.sql;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.Numbered;
import dev.tao.schema.bytes.TaggedReader;
import dev.tao.schema.bytes.TaggedWriter;
import java.util.List;
import java.util.Objects;

/**
 * What a process writes to each database, so that other processes can tell whether they use the same databases or
 * copies. Unlike a heartbeat, it is written before the process is admitted to a database, and while its stores are
 * suspended.
 *
 * @param uses one for each database that the process was given, in order
 * @param verdicts what this process has found of other processes that are not yet confirmed
 */
public record Beacon(long id, String address, List<Use> uses, List<Verdict> verdicts) {
    private static final int ID = 1;
    private static final int ADDRESS = 2;
    private static final int USES = 3;
    private static final int VERDICTS = 4;

    /**
     * A process's use of one database.
     *
     * @param sequence the number of the latest beacon written there; 0 while none can be written
     */
    public record Use(long sequence, Admission admission) {
        public static final Use NONE = new Use(0, Admission.NONE);

        private static final int SEQUENCE = 1;
        private static final int ADMISSION = 2;

        public boolean admitted() {
            return admission != Admission.NONE;
        }

        private void write(ByteWriter out) {
            new TaggedWriter(out)
                    .varint(SEQUENCE, sequence)
                    .varint(ADMISSION, admission.number())
                    .end();
        }

        /** An admission from a later release counts as the surest, so that this process is the one to give way. */
        private static Use read(ByteReader in) {
            var tags = new TaggedReader(in, ADMISSION);
            return new Use(
                    tags.natural(SEQUENCE),
                    Objects.requireNonNullElse(
                            Numbered.find(List.of(Admission.values()), tags.small(ADMISSION)), Admission.CONFIRMED));
        }
    }

    /** How sure a process is that it has the same database as the others. Constants are declared from least to most sure. */
    public enum Admission implements Numbered {
        NONE(0),
        /** No other process used the database, but another database, which might have shown one, did not answer. */
        PROVISIONAL(1),
        CONFIRMED(2);

        private final int number;

        Admission(int number) {
            this.number = number;
        }

        @Override
        public int number() {
            return number;
        }
    }

    /** Whether another process's beacons show in this one's database, which is numbered from 0. */
    public record Verdict(long id, int database, boolean same) {}

    public Use use(int database) {
        return database < uses.size() ? uses.get(database) : Use.NONE;
    }

    public void write(ByteWriter out) {
        new TaggedWriter(out)
                .varint(ID, id)
                .string(ADDRESS, address)
                .list(USES, uses, Use::write)
                .list(
                        VERDICTS,
                        verdicts,
                        (verdict, to) ->
                                to.i64(verdict.id).varint(verdict.database).bool(verdict.same))
                .end();
    }

    public static Beacon read(ByteReader in) {
        var tags = new TaggedReader(in, VERDICTS);
        return new Beacon(
                tags.varint(ID),
                tags.string(ADDRESS),
                tags.list(USES, Use::read),
                tags.list(VERDICTS, from -> new Verdict(from.i64(), from.small(), from.bool())));
    }
}
