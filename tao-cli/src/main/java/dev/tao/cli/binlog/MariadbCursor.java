package dev.tao.cli.binlog;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.MariadbGtidSet;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.MariadbGtidEventData;
import dev.tao.cli.source.LogHead;
import org.jspecify.annotations.Nullable;

/** A place in MariaDB's log. It is saved as GTIDs, but a head is a file and an offset, so it keeps track of those too. */
final class MariadbCursor implements LogCursor {
    /** Starts a saved place in a log that has had no transaction, and so has no GTID. The name of its file follows. */
    private static final String IN_FILE = "file:";

    private final String start;
    private final MariadbGtidSet read;
    private @Nullable String open;
    private Place reached = Place.START;
    private Place lastBegun = Place.START;

    /** The number that ends a file's name, and an offset in that file. */
    private record Place(long file, long offset) {
        static final Place START = new Place(-1, 0);

        static Place of(String name, long offset) {
            return new Place(Long.parseLong(name.substring(name.lastIndexOf('.') + 1)), offset);
        }

        boolean isBefore(Place other) {
            return file < other.file || (file == other.file && offset < other.offset);
        }
    }

    MariadbCursor(String saved) {
        this.start = saved;
        this.read = new MariadbGtidSet(saved.startsWith(IN_FILE) ? "" : saved);
    }

    static String savedAt(LogHead head, String gtids) {
        return gtids.isEmpty() ? IN_FILE + head.file() : gtids;
    }

    static boolean understands(String saved) {
        return saved.startsWith(IN_FILE) || MariadbGtidSet.isMariaGtidSet(saved);
    }

    @Override
    public void aim(BinaryLogClient client) {
        if (start.startsWith(IN_FILE)) {
            client.setBinlogFilename(start.substring(IN_FILE.length()));
        } else {
            client.setGtidSet(start);
        }
    }

    @Override
    public void onOffset(String file, long offset) {
        Place place = Place.of(file, offset);
        reached = reached.isBefore(place) ? place : reached;
    }

    @Override
    public void begin(Event event) {
        end();
        MariadbGtidEventData gtid = event.getData();
        open = Integer.toUnsignedString((int) gtid.getDomainId()) + "-"
                + event.getHeader().getServerId() + "-" + gtid.getSequence();
        lastBegun = reached;
    }

    @Override
    public void end() {
        if (open != null) {
            read.add(open);
            open = null;
        }
    }

    @Override
    public boolean hasReached(LogHead head) {
        return !reached.isBefore(Place.of(head.file(), head.offset()));
    }

    /** A head is never inside a transaction. */
    @Override
    public boolean isWithin(LogHead head) {
        return lastBegun.isBefore(Place.of(head.file(), head.offset()));
    }

    @Override
    public String saved() {
        String gtids = read.toString();
        return gtids.isEmpty() ? start : gtids;
    }
}
