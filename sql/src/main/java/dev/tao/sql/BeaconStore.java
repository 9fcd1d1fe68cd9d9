package dev.tao.sql;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** One database's {@link Beacon}s. These calls work while its store is suspended. */
public interface BeaconStore {
    /** A beacon, and when it was written by the database's clock. */
    record Stored(Beacon beacon, long seenMicros) {}

    /** Every beacon, in order of id, and the database's clock. */
    record Listing(long clockMicros, List<Stored> stored) {
        public Stream<Beacon> all() {
            return stored.stream().map(Stored::beacon);
        }

        /** Returns the beacons written within the last {@link Node#LEASE}. */
        public Stream<Beacon> live() {
            return stored.stream()
                    .filter(row -> Math.abs(row.seenMicros - clockMicros) <= TimeUnit.MICROSECONDS.convert(Node.LEASE))
                    .map(Stored::beacon);
        }
    }

    CompletableFuture<Listing> list();

    CompletableFuture<Void> put(Beacon beacon);

    CompletableFuture<Void> remove(long id);
}
