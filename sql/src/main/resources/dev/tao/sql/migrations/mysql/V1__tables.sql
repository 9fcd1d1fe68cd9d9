-- MySQL cannot roll a migration back, so every statement must be safe to run again. docs/storage.md explains the tables.

CREATE TABLE IF NOT EXISTS tao_identity (
  id TINYINT NOT NULL PRIMARY KEY,
  format INT NOT NULL,
  uid BIGINT NOT NULL,
  cluster_id BIGINT NOT NULL,
  number INT NOT NULL
) ENGINE=InnoDB;

CREATE TABLE IF NOT EXISTS tao_catalog (
  id TINYINT NOT NULL PRIMARY KEY,
  founders INT NOT NULL,
  cluster_id BIGINT NOT NULL,
  shard_count INT NOT NULL,
  secret VARBINARY(255) NOT NULL,
  version INT NOT NULL,
  declared LONGBLOB NOT NULL
) ENGINE=InnoDB ROW_FORMAT=DYNAMIC;

CREATE TABLE IF NOT EXISTS tao_databases (
  number INT NOT NULL PRIMARY KEY,
  uid BIGINT NOT NULL
) ENGINE=InnoDB;

CREATE TABLE IF NOT EXISTS tao_nodes (
  id BIGINT NOT NULL PRIMARY KEY,
  role VARBINARY(16) NOT NULL,
  address BLOB NOT NULL,
  tier BLOB NOT NULL,
  region BLOB NOT NULL,
  known_databases INT NOT NULL,
  started BIGINT NOT NULL,
  seen BIGINT NOT NULL
) ENGINE=InnoDB;

CREATE TABLE IF NOT EXISTS tao_shards (
  shard SMALLINT NOT NULL PRIMARY KEY,
  state TINYINT NOT NULL DEFAULT 0,
  owner BIGINT NOT NULL,
  epoch BIGINT NOT NULL,
  stamp BIGINT NOT NULL,
  id_tick BIGINT NOT NULL,
  gates VARBINARY(255) NOT NULL,
  custody VARBINARY(255) NOT NULL DEFAULT ''
) ENGINE=InnoDB;

CREATE TABLE IF NOT EXISTS tao_objects (
  shard SMALLINT NOT NULL,
  id BIGINT NOT NULL,
  type SMALLINT NOT NULL,
  imported TINYINT NOT NULL,
  version BIGINT NOT NULL,
  origin SMALLINT NOT NULL,
  size MEDIUMINT NOT NULL,
  data MEDIUMBLOB NOT NULL,
  PRIMARY KEY (shard, id, type)
) ENGINE=InnoDB ROW_FORMAT=DYNAMIC;

CREATE TABLE IF NOT EXISTS tao_assocs (
  shard SMALLINT NOT NULL,
  id BIGINT NOT NULL,
  type SMALLINT NOT NULL,
  id2 BIGINT NOT NULL,
  imported TINYINT NOT NULL,
  version BIGINT NOT NULL,
  origin SMALLINT NOT NULL,
  time BIGINT NOT NULL,
  size MEDIUMINT NOT NULL,
  data MEDIUMBLOB NOT NULL,
  PRIMARY KEY (shard, id, type, id2),
  KEY tao_assocs_by_time (shard, id, type, time, id2, version, size)
) ENGINE=InnoDB ROW_FORMAT=DYNAMIC;

CREATE TABLE IF NOT EXISTS tao_counts (
  shard SMALLINT NOT NULL,
  id BIGINT NOT NULL,
  type SMALLINT NOT NULL,
  total BIGINT NOT NULL,
  PRIMARY KEY (shard, id, type)
) ENGINE=InnoDB;

CREATE TABLE IF NOT EXISTS tao_tombstones (
  shard SMALLINT NOT NULL,
  id BIGINT NOT NULL,
  type SMALLINT NOT NULL,
  id2 BIGINT NOT NULL,
  version BIGINT NOT NULL,
  origin SMALLINT NOT NULL,
  PRIMARY KEY (shard, id, type, id2)
) ENGINE=InnoDB;

CREATE TABLE IF NOT EXISTS tao_log (
  shard SMALLINT NOT NULL,
  stamp BIGINT NOT NULL,
  size INT NOT NULL,
  data LONGBLOB NOT NULL,
  PRIMARY KEY (shard, stamp)
) ENGINE=InnoDB ROW_FORMAT=DYNAMIC;

CREATE TABLE IF NOT EXISTS tao_outbox (
  shard SMALLINT NOT NULL,
  stamp BIGINT NOT NULL,
  token BIGINT NOT NULL,
  first_stamp BIGINT NOT NULL,
  halves INT NOT NULL,
  size INT NOT NULL,
  data LONGBLOB NOT NULL,
  PRIMARY KEY (shard, stamp, token)
) ENGINE=InnoDB ROW_FORMAT=DYNAMIC;

CREATE TABLE IF NOT EXISTS tao_requests (
  shard SMALLINT NOT NULL,
  id_high BIGINT NOT NULL,
  id_low BIGINT NOT NULL,
  by_caller TINYINT NOT NULL,
  expires BIGINT NOT NULL,
  fingerprint BIGINT NOT NULL,
  size MEDIUMINT NOT NULL,
  data MEDIUMBLOB NOT NULL,
  PRIMARY KEY (shard, id_high, id_low, by_caller),
  KEY tao_requests_by_expiry (expires)
) ENGINE=InnoDB ROW_FORMAT=DYNAMIC;
