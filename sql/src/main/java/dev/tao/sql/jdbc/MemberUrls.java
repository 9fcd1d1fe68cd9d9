package dev.tao.sql.jdbc;

import dev.tao.schema.TaoException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Which URL leads to each of a cluster's databases. URLs come in any order, so one that was down when the node started
 * gets its number only when it first answers. Safe on any thread.
 */
final class MemberUrls {
    /** A database that has answered. */
    record Member(DatabaseUrl url, DatabaseIdentity identity) {}

    private final Catalog catalog;
    private final int count;
    private final Map<Integer, Member> found = new ConcurrentHashMap<>();
    private final List<DatabaseUrl> unknown;

    /** {@code catalog} lists no member if the first database has not answered. */
    MemberUrls(Catalog catalog, List<SetupConnection> reached, List<DatabaseUrl> unreached) {
        this.catalog = catalog;
        this.count = reached.size() + unreached.size();
        this.unknown = new CopyOnWriteArrayList<>(unreached);
        reached.forEach(
                database -> found.put(database.identity().number(), new Member(database.url(), database.identity())));
    }

    int count() {
        return count;
    }

    Optional<Member> known(int number) {
        return Optional.ofNullable(found.get(number));
    }

    /** Returns a member. If it has not answered yet, this tries the unidentified URLs, and so may block. */
    Member require(int number) {
        List<String> failures = new ArrayList<>();
        for (Iterator<DatabaseUrl> urls = unknown.iterator(); !found.containsKey(number) && urls.hasNext(); ) {
            try {
                identify(urls.next());
            } catch (TaoException failure) {
                failures.add(failure.getMessage());
            }
        }
        return known(number)
                .orElseThrow(() -> TaoException.unavailable(DatabaseIdentity.name(number)
                        + " has not answered since this node started: " + String.join("; ", failures)));
    }

    private void identify(DatabaseUrl url) {
        try (SetupConnection database = SetupConnection.connect(url, false)) {
            DatabaseIdentity identity = database.requireMember();
            catalog.requireLateMember(database, count);
            Member first = found.putIfAbsent(identity.number(), new Member(url, identity));
            if (first != null && !first.url().equals(url)) {
                throw SetupConnection.givenTwice(first.url(), url);
            }
            unknown.remove(url);
        }
    }
}
