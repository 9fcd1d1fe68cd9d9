package dev.tao.sql;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.Numbered;
import dev.tao.schema.bytes.TaggedReader;
import dev.tao.schema.bytes.TaggedWriter;
import java.util.List;
import java.util.Objects;

/**
 * What a process leaves in each database, so that others can tell whether they have the same ones. Unlike a heartbeat it is
 * written before the process uses a database, and while it is shut out.
 *
 * @param uses one for each database that it was given, in order
 * @param verdicts on other processes that are not yet confirmed in a database which this one uses
 */
public record Beacon(long id, String address, List<Use> uses, List<Verdict> verdicts) {
    private static final int ID = 1;
    private static final int ADDRESS = 2;
    private static final int USES = 3;
    private static final int VERDICTS = 4;

    /**
     * A process's use of one database.
     *
     * @param sequence the number of its latest beacon there; 0 while it cannot write one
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
        /** Nobody else used it, but a database that might have shown otherwise did not answer. */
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
