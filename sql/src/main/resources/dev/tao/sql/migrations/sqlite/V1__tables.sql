-- The same tables as on MySQL. Those with long values keep their rowid, since SQLite reads a whole row to compare its key.

CREATE TABLE IF NOT EXISTS tao_identity (
  id INTEGER NOT NULL PRIMARY KEY,
  format INTEGER NOT NULL,
  uid INTEGER NOT NULL,
  cluster_id INTEGER NOT NULL,
  number INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS tao_catalog (
  id INTEGER NOT NULL PRIMARY KEY,
  founders INTEGER NOT NULL,
  cluster_id INTEGER NOT NULL,
  shard_count INTEGER NOT NULL,
  secret BLOB NOT NULL,
  version INTEGER NOT NULL,
  declared BLOB NOT NULL
) STRICT;

CREATE TABLE IF NOT EXISTS tao_databases (
  number INTEGER NOT NULL PRIMARY KEY,
  uid INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS tao_nodes (
  id INTEGER NOT NULL PRIMARY KEY,
  role BLOB NOT NULL,
  address BLOB NOT NULL,
  tier BLOB NOT NULL,
  region BLOB NOT NULL,
  known_databases INTEGER NOT NULL,
  started INTEGER NOT NULL,
  seen INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS tao_shards (
  shard INTEGER NOT NULL PRIMARY KEY,
  state INTEGER NOT NULL DEFAULT 0,
  owner INTEGER NOT NULL,
  epoch INTEGER NOT NULL,
  stamp INTEGER NOT NULL,
  id_tick INTEGER NOT NULL,
  gates BLOB NOT NULL,
  custody BLOB NOT NULL DEFAULT x''
) STRICT, WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS tao_objects (
  shard INTEGER NOT NULL,
  id INTEGER NOT NULL,
  type INTEGER NOT NULL,
  imported INTEGER NOT NULL,
  version INTEGER NOT NULL,
  origin INTEGER NOT NULL,
  size INTEGER NOT NULL,
  data BLOB NOT NULL,
  PRIMARY KEY (shard, id, type)
) STRICT;

CREATE TABLE IF NOT EXISTS tao_assocs (
  shard INTEGER NOT NULL,
  id INTEGER NOT NULL,
  type INTEGER NOT NULL,
  id2 INTEGER NOT NULL,
  imported INTEGER NOT NULL,
  version INTEGER NOT NULL,
  origin INTEGER NOT NULL,
  time INTEGER NOT NULL,
  size INTEGER NOT NULL,
  data BLOB NOT NULL,
  PRIMARY KEY (shard, id, type, id2)
) STRICT;

CREATE INDEX IF NOT EXISTS tao_assocs_by_time ON tao_assocs (shard, id, type, time, id2, version, size);

CREATE TABLE IF NOT EXISTS tao_counts (
  shard INTEGER NOT NULL,
  id INTEGER NOT NULL,
  type INTEGER NOT NULL,
  total INTEGER NOT NULL,
  PRIMARY KEY (shard, id, type)
) STRICT, WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS tao_tombstones (
  shard INTEGER NOT NULL,
  id INTEGER NOT NULL,
  type INTEGER NOT NULL,
  id2 INTEGER NOT NULL,
  version INTEGER NOT NULL,
  origin INTEGER NOT NULL,
  PRIMARY KEY (shard, id, type, id2)
) STRICT, WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS tao_log (
  shard INTEGER NOT NULL,
  stamp INTEGER NOT NULL,
  size INTEGER NOT NULL,
  data BLOB NOT NULL,
  PRIMARY KEY (shard, stamp)
) STRICT;

CREATE TABLE IF NOT EXISTS tao_outbox (
  shard INTEGER NOT NULL,
  stamp INTEGER NOT NULL,
  token INTEGER NOT NULL,
  first_stamp INTEGER NOT NULL,
  halves INTEGER NOT NULL,
  size INTEGER NOT NULL,
  data BLOB NOT NULL,
  PRIMARY KEY (shard, stamp, token)
) STRICT;

CREATE TABLE IF NOT EXISTS tao_requests (
  shard INTEGER NOT NULL,
  id_high INTEGER NOT NULL,
  id_low INTEGER NOT NULL,
  by_caller INTEGER NOT NULL,
  expires INTEGER NOT NULL,
  fingerprint INTEGER NOT NULL,
  size INTEGER NOT NULL,
  data BLOB NOT NULL,
  PRIMARY KEY (shard, id_high, id_low, by_caller)
) STRICT;

CREATE INDEX IF NOT EXISTS tao_requests_by_expiry ON tao_requests (expires);
