package dev.tao.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.read.EdgeCursor;
import dev.tao.protocol.shard.Position;
import dev.tao.schema.Fields;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.system.fuzz.Parsing;
import dev.tao.system.fuzz.Target;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Each kind of cursor: as text, as the bytes inside that text, as content behind a valid checksum, and as made from a
 * place that the input picks. An intersection's cursor has the content of a list's.
 */
public final class CursorsTarget implements Target {
    private static final Feed FEED = Feed.of(7, "follows", "posted", "reposted");
    private static final Cluster CLUSTER =
            new Cluster(1, 4, SchemaFile.parse("objects: {user: {fields: {name: string}}}"));

    @Override
    public List<Blob> seeds() {
        ChangeCursor changes = ChangeCursor.at(CLUSTER, Collections.nCopies(CLUSTER.shardCount(), Position.START));
        changes.set(0, new Position(-5, 1_700_000_000_000_000L));
        changes.set(2, new Position(9, 1_600_000_000_000_000L));
        changes.set(3, new Position(-5, 1_700_000_000_000_001L));
        Stream<String> cursors = Stream.of(
                encode(new EdgeCursor(1_700_000_000_000L, 42)), inFeed(1_700_000_000_000L, 42, 8), changes.toString());
        Stream<byte[]> contents = Stream.of(inFeed(-1, 0, Long.MAX_VALUE), changes.toString())
                .map(Base64.getUrlDecoder()::decode)
                .map(bytes -> Arrays.copyOf(bytes, bytes.length - Integer.BYTES));
        return Stream.concat(
                        cursors.flatMap(text -> Stream.of(
                                text.getBytes(UTF_8), Base64.getUrlDecoder().decode(text))),
                        contents)
                .map(Blob::wrap)
                .toList();
    }

    @Override
    public boolean check(byte[] input) {
        checkMadeFrom(input);
        var content = Blob.wrap(input);
        return Stream.of(
                                new String(input, UTF_8),
                                Base64.getUrlEncoder().withoutPadding().encodeToString(input),
                                sealed(FEED.scope(), content),
                                sealed(ChangeCursor.scopeOf(CLUSTER), content))
                        .filter(text -> isOfList(input, text) || isOfFeed(input, text) || isOfChanges(input, text))
                        .count()
                > 0;
    }

    private static void checkMadeFrom(byte[] input) {
        var numbers = new ByteReader(Arrays.copyOf(input, 3 * Long.BYTES));
        var position = new EdgeCursor(numbers.i64(), numbers.i64() >>> 1);
        long id1 = numbers.i64() >>> 1;
        String ofList = encode(position);
        Parsing.same(Optional.of(position), decode(input, ofList));
        Parsing.same(
                Optional.empty(),
                Parsing.attempt(input, TaoException.class, () -> Cursor.decode(7, "follows", true, ofList)));

        String ofFeed = inFeed(position.time(), position.id2(), id1);
        Parsing.same(List.of(position.time(), position.id2(), id1), placeInFeed(ofFeed));

        ChangeCursor changes = ChangeCursor.at(CLUSTER, Collections.nCopies(CLUSTER.shardCount(), Position.START));
        changes.set(1, new Position(position.time(), position.id2()));
        changes.set(3, new Position(position.time() >> 1, id1));
        String ofChanges = changes.toString();
        Parsing.same(positions(changes), positions(ChangeCursor.parse(CLUSTER, ofChanges)));

        Parsing.require(
                !isOfFeed(input, ofList) && !isOfChanges(input, ofFeed) && !isOfList(input, ofChanges),
                "a cursor was taken for another kind");
    }

    private static boolean isOfList(byte[] input, String text) {
        Optional<EdgeCursor> decoded = decode(input, text);
        decoded.ifPresent(found -> Parsing.same(text, encode(found)));
        return decoded.isPresent();
    }

    private static boolean isOfFeed(byte[] input, String text) {
        Optional<List<Long>> decoded = Parsing.attempt(input, TaoException.class, () -> placeInFeed(text));
        decoded.ifPresent(found -> {
            Parsing.require(found.get(1) >= 0 && found.get(2) >= 0, "%s has a negative id", found);
            Parsing.same(found, placeInFeed(inFeed(found.get(0), found.get(1), found.get(2))));
        });
        return decoded.isPresent();
    }

    private static boolean isOfChanges(byte[] input, String text) {
        Optional<ChangeCursor> decoded =
                Parsing.attempt(input, TaoException.class, () -> ChangeCursor.parse(CLUSTER, text));
        decoded.ifPresent(found -> {
            positions(found)
                    .forEach(at -> Parsing.require(at == null || at.stamp() >= 0, "%s has a negative stamp", at));
            Parsing.same(positions(found), positions(ChangeCursor.parse(CLUSTER, found.toString())));
        });
        return decoded.isPresent();
    }

    private static String sealed(Blob scope, Blob content) {
        return Cursor.withChecksum(scope, new ByteWriter().raw(content.array()));
    }

    private static List<Position> positions(ChangeCursor cursor) {
        return IntStream.range(0, CLUSTER.shardCount()).mapToObj(cursor::get).toList();
    }

    private static String inFeed(long time, long id2, long id1) {
        return FEED.cursorAfter(new Assoc(id1, "reposted", id2, time, 0, Fields.NONE));
    }

    private static List<Long> placeInFeed(String text) {
        Assoc edge = FEED.edgeBefore(text);
        return List.of(edge.time(), edge.id2(), edge.id1());
    }

    private static String encode(EdgeCursor position) {
        return Cursor.encode(7, "follows", false, position);
    }

    private static Optional<EdgeCursor> decode(byte[] input, String text) {
        return Parsing.attempt(input, TaoException.class, () -> Cursor.decode(7, "follows", false, text));
    }
}
