package dev.tao.loadtest.chaos;

import dev.tao.client.internal.admin.Admin;
import dev.tao.loadtest.history.SchemaText;
import dev.tao.loadtest.history.Traffic;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/** Adds a sum, a unique key and two lists to types that have rows, and the next time removes them. {@code tao check} judges the result. */
final class SchemaChanges {
    private static final Schema WITHOUT = SchemaFile.parse(Traffic.SCHEMA);
    private static final Schema WITH = SchemaFile.parse(SchemaText.edit(
            Traffic.SCHEMA,
            "limit: 5,",
            "limit: 5, sum: [mark],",
            "serial: int",
            "serial: {type: int, unique: true}",
            "lists:",
            """
            lists:
              by_friend: {of: item, per: friend, by: size, unless: live}
              by_marks:  {of: item, by: followed_by.mark}"""));

    private final ChaosCluster cluster;
    private final AtomicInteger applied = new AtomicInteger();

    SchemaChanges(ChaosCluster cluster) {
        this.cluster = cluster;
    }

    static boolean addsASumTo(String atype) {
        return WITHOUT.indexes().sumsOf(WITHOUT.assocType(atype).number()).size()
                < WITH.indexes().sumsOf(WITH.assocType(atype).number()).size();
    }

    /** Returns how many changes the cluster has accepted. */
    int applied() {
        return applied.get();
    }

    /** It does not wait, so the filling or clearing is usually under way when the next fault comes. */
    void order() {
        cluster.administerInBackground(admin -> {
            Schema present = admin.schema();
            admin.alter(
                    present.version(), present.lists().size() == WITH.lists().size() ? WITHOUT : WITH);
            applied.incrementAndGet();
        });
    }

    /** Says what is left to do of the changes so far, if anything. */
    Optional<String> unfinished() {
        try (Admin admin = Admin.connect(cluster.anyFollower())) {
            Schema schema = admin.schema();
            return schema.filling().isEmpty() && schema.clearing().isEmpty()
                    ? Optional.empty()
                    : Optional.of("the indexes %s are not filled, or %s not cleared"
                            .formatted(schema.filling(), schema.clearing()));
        }
    }
}
