// What the console's scripts are given: Preact's globals, and the replies of the HTTP API.

declare const preact: typeof import("preact");
declare const preactHooks: typeof import("preact/hooks");

type Children = import("preact").ComponentChildren;

/** An integer past 2^53 is kept as its digits. */
type Value = string | number | boolean;

interface Field { type: string; unique?: true | "ignore_case"; ref?: string; on_erase?: string }
interface ObjectType { fields?: Record<string, Field>; expires?: string; sum?: string[] }
interface AssocType extends ObjectType { from: string; to: string; inverse?: string; limit: number }
interface DeclaredList { of: string; per?: string; by?: string; unless?: string[]; limit: number }
interface Schema {
  objects: Record<string, ObjectType>;
  associations: Record<string, AssocType>;
  lists?: Record<string, DeclaredList>;
}

interface TaoObject { id: string; type: string; version: string; fields: Record<string, Value> }
interface Edge { id2: string; time: string | number; fields: Record<string, Value>; object?: TaoObject | null }
interface EdgePage { assocs: Edge[]; next: string | null }
interface Totals { count: number; sums?: Record<string, Value> }

interface Counters { hits: number; misses: number; writes: number; cache_bytes: number; cache_bytes_max: number; stale_ms: number }
interface Member extends Partial<Counters> {
  id: string;
  role: string;
  address: string;
  last_known?: true;
  region?: string;
  tier?: string;
  shards?: number;
  leads?: number[];
}
interface Database { name: string; reachable: boolean; holds: number[]; shards: number; leaderless?: number; pending_inverses?: number }
interface HotKey { id: string; type: string; list: boolean; reads_per_second: number }
interface MirroredType { type: string; table: string; lag_ms?: number; copy?: { rows: number; rows_expected: number } }
interface Job { description: string; phase?: string; shards_done?: number; rows: number; idle_ms: number; waits_for?: string }
interface JobBacklog { database: string; failure?: string; count?: number; listed?: Job[] }
interface Status {
  shards: number;
  nodes: Member[];
  databases: Database[];
  moves: { shard: number; from: string; to: string; stage: string; rows: number }[];
  jobs: JobBacklog[];
  mirror?: { running: boolean; types: MirroredType[] };
  problems: string[];
  shard_reads: number[];
  shard_stale_ms: number[];
  hot_keys: HotKey[];
}
