package dev.tao.cli.binlog;

import static java.util.stream.Collectors.joining;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.GtidSet;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.GtidEventData;
import com.github.shyiko.mysql.binlog.event.GtidTaggedEventData;
import com.github.shyiko.mysql.binlog.event.MySqlGtid;
import dev.tao.cli.source.LogHead;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A place in MySQL's log: the set of the transactions that have been read. */
final class MysqlCursor implements LogCursor {
    /** A server's UUID, and then intervals and tags. */
    private static final Pattern OF_ONE_SERVER =
            Pattern.compile("\\s*[\\p{XDigit}-]{36}(?::(?:\\d+(?:-\\d+)?|[A-Za-z_]\\w{0,31}))++\\s*");

    private final GtidSet read;
    private final GtidSet begun;
    private @Nullable MySqlGtid open;

    /** The heads in use, parsed, since a head is compared after every event. */
    private final Map<LogHead, GtidSet> heads = new WeakHashMap<>();

    MysqlCursor(String saved) {
        // The library takes any other text for a tag, which it may then save as an interval.
        if (!saved.isEmpty() && !Stream.of(saved.split(",")).allMatch(OF_ONE_SERVER.asMatchPredicate())) {
            throw new IllegalArgumentException("not a set of GTIDs");
        }
        this.read = new GtidSet(saved);
        this.begun = new GtidSet(saved);
    }

    @Override
    public void aim(BinaryLogClient client) {
        client.setGtidSet(saved());
    }

    @Override
    public void begin(Event event) {
        end();
        open = event.getData() instanceof GtidTaggedEventData tagged
                ? tagged.getMySqlGtid()
                : ((GtidEventData) event.getData()).getMySqlGtid();
        begun.addGtid(open);
    }

    @Override
    public void end() {
        if (open != null) {
            read.addGtid(open);
            open = null;
        }
    }

    @Override
    public boolean hasReached(LogHead head) {
        return setOf(head).isContainedWithin(read);
    }

    @Override
    public boolean isWithin(LogHead head) {
        return begun.isContainedWithin(setOf(head));
    }

    @Override
    public String saved() {
        // The library's own text may put a server's untagged intervals after a tag, where they read as that tag's.
        return read.getUUIDSets().stream().map(GtidSet.UUIDSet::toString).collect(joining(","));
    }

    private GtidSet setOf(LogHead head) {
        return heads.computeIfAbsent(head, unparsed -> new GtidSet(unparsed.gtids()));
    }
}
