package dev.tao.cli.binlog;

import dev.tao.schema.TaoException;
import dev.tao.system.fuzz.Parsing;
import dev.tao.system.fuzz.TextTarget;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A stored place in a binary log, for each kind of server. It must be saved as one that means the same. */
public final class PlacesTarget implements TextTarget {
    @Override
    public List<String> texts() {
        return List.of(
                "0-1-42,4294967295-2-7",
                "file:log.000003",
                "3e11fa47-71ca-11e1-9e33-c80aa9429562:1-5:11-18,\n2174b383-5441-11e8-b90a-c80aa9429562:1-3",
                "3e11fa47-71ca-11e1-9e33-c80aa9429562:1-5:tag:7",
                "3e11fa47-71ca-11e1-9e33-c80aa9429562:tag:1-3,3e11fa47-71ca-11e1-9e33-c80aa9429562:1-9");
    }

    @Override
    public boolean check(String text) {
        boolean ofMariaDb = check(true, text);
        return check(false, text) || ofMariaDb;
    }

    private static boolean check(boolean isMariaDb, String place) {
        Optional<String> saved = Parsing.attempt(
                place, TaoException.class, () -> LogCursor.at(isMariaDb, place).saved());
        saved.ifPresent(again ->
                Parsing.same(parts(again), parts(LogCursor.at(isMariaDb, again).saved())));
        return saved.isPresent();
    }

    private static List<String> parts(String place) {
        return Stream.of(place.split(",", -1)).sorted().toList();
    }
}
