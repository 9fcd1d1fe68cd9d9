package dev.tao.node.harness;

import dev.tao.protocol.index.Claims;
import dev.tao.schema.Schema;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.UniqueIndex;
import java.util.List;
import java.util.stream.IntStream;

/** A story on a link aggregator's schema, which declares every kind of index. */
public abstract class IndexStory extends JobStory {
    public static final String INDEXED_SCHEMA = """
            objects:
              user:
                fields:
                  name: {type: string, unique: ignore_case}
                  email: {type: string, unique: true}
                  karma: {type: int, default: 0}
              account: {fields: {balance: int}}
              session:
                expires: until
                fields:
                  token: {type: string, unique: true}
                  user: {type: id, ref: user, on_erase: erase}
                  until: time
              story:
                fields:
                  title: string
                  author: {type: id, ref: user, on_erase: erase}
                  editor: {type: id, ref: user, on_erase: unset}
                  created: time
                  hotness: float
                  removed: {type: bool, default: false}
              tag: {}
            associations:
              voted: {from: user, to: story, inverse: voted_by, fields: {vote: int}, sum: [vote]}
              tagged: {from: story, to: tag, inverse: tags}
              mutes: {from: user, to: user, inverse: muted_by, fields: {until: time}, expires: until}
            lists:
              submitted: {of: story, per: author, by: created, unless: removed}
              hottest: {of: story, by: hotness, unless: removed}
              top: {of: story, by: voted_by.vote}
              most_voted: {of: story, by: voted_by}
              tag_hottest: {of: story, per: tagged, by: hotness, unless: removed}
            """;

    @Override
    protected String schemaFile() {
        return INDEXED_SCHEMA;
    }

    /** Returns a list's entries, greatest first, each as its id2 and its time. */
    protected List<List<Long>> entries(long owner, String list) {
        return tao.assocRange(owner, list, 0, 1000).items().stream()
                .map(entry -> List.of(entry.id2(), entry.time()))
                .toList();
    }

    /** Counts the rows of one type or index in both databases. */
    protected long rowsOfType(String table, int type) {
        return rowsIn(table + " WHERE type = " + type);
    }

    protected long intents() {
        return rowsOfType("tao_assocs", SystemTypes.INTENTS);
    }

    /** Returns a text whose claim, in a type's first unique key, is on a shard. Each {@code skip} gives another. */
    protected String valueClaimedOn(int shard, String type, int skip) {
        Schema schema = cluster.schema();
        UniqueIndex key =
                schema.indexes().uniqueKeysOf(schema.objectType(type).number()).get(0);
        return IntStream.range(0, 10_000)
                .mapToObj(i -> "value " + i)
                .filter(value -> Claims.keyOf(key, value).id() % SHARDS == shard)
                .skip(skip)
                .findFirst()
                .orElseThrow();
    }
}
