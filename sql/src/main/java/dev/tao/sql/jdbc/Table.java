package dev.tao.sql.jdbc;

import java.util.List;
import java.util.Locale;

/** The tables that are written many rows at a time, with their columns in the order that rows give them. */
@SuppressWarnings("ImmutableEnumChecker") // The lists are unmodifiable.
enum Table {
    IDENTITY("id", "format uid cluster_id number"),
    CATALOG("id", "founders cluster_id shard_count secret version declared"),
    DATABASES("number", "uid"),
    NODES("id", "role address tier region known_databases started seen"),
    SHARDS("shard", "owner epoch stamp id_tick gates"),
    OBJECTS("shard id type", "imported version origin size data"),
    ASSOCS("shard id type id2", "imported version origin time size data"),
    COUNTS("shard id type", "total"),
    TOMBSTONES("shard id type id2", "version origin"),
    LOG("shard stamp", "size data"),
    OUTBOX("shard stamp token", "first_stamp halves size data"),
    REQUESTS("shard id_high id_low by_caller", "expires fingerprint size data"),
    LOG_MARKS("shard stamp", "marked"),
    BEACONS("node", "seen data");

    final String sqlName = "tao_" + name().toLowerCase(Locale.ROOT);
    private final List<String> key;
    private final List<String> values;
    private final List<String> columns;
    private final String insertInto;

    Table(String key, String values) {
        this.key = List.of(key.split(" "));
        this.values = List.of(values.split(" "));
        this.columns = List.of((key + " " + values).split(" "));
        this.insertInto = "INSERT INTO " + sqlName + " (" + String.join(", ", columns) + ") VALUES ";
    }

    List<String> keyColumns() {
        return key;
    }

    /** The key of a shard's row without the shard, which comes first. */
    List<String> keyInShard() {
        return key.subList(1, key.size());
    }

    List<String> columns() {
        return columns;
    }

    List<String> valueColumns() {
        return values;
    }

    String insertInto() {
        return insertInto;
    }
}
