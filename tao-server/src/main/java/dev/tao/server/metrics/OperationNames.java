package dev.tao.server.metrics;

import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.InspectCall;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.schema.Schema;
import dev.tao.schema.SumIndex;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.UniqueIndex;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The label of each call: for clients' reads and writes, the name that the API has for them. */
final class OperationNames {
    static final List<String> READS =
            List.of("obj_get", "assoc_get", "assoc_count", "assoc_range", "assoc_time_range", "obj_find");

    /** Dashboards rely on these labels. Any other call is labelled with its name in lower case. */
    private static final Map<Class<?>, String> LABELS = Map.ofEntries(
            Map.entry(ClientCall.ListFollowers.class, "members"),
            Map.entry(ClientCall.GetSchema.class, "describe"),
            Map.entry(ClientCall.GetStampLimit.class, "limit"),
            Map.entry(ClientCall.GetPositions.class, "heads"),
            Map.entry(ClientCall.ReadLog.class, "log"),
            Map.entry(ClientCall.ScanShard.class, "scan"),
            Map.entry(ClientCall.ReadRows.class, "rows"),
            Map.entry(PeerCall.Subscribe.class, "follow"),
            Map.entry(PeerCall.GetWatermarks.class, "pulse"),
            Map.entry(PeerCall.ForwardQuery.class, "forward"),
            Map.entry(PeerCall.GetLeaderId.class, "diagnose"),
            Map.entry(InspectCall.GetStatus.class, "status"),
            Map.entry(InspectCall.GetStats.class, "stats"),
            Map.entry(InspectCall.GetHealth.class, "diagnose"),
            Map.entry(InspectCall.GetReadActivity.class, "watch"),
            Map.entry(AdminCall.AlterSchema.class, "alter"),
            Map.entry(AdminCall.MoveShard.class, "move"),
            Map.entry(AdminCall.RecoverShards.class, "recover"),
            Map.entry(AdminCall.Repair.class, "check"));

    private static final ClassValue<String> BY_CLASS = new ClassValue<>() {
        @Override
        protected String computeValue(Class<?> type) {
            return LABELS.getOrDefault(type, type.getSimpleName().toLowerCase(Locale.ROOT));
        }
    };

    private OperationNames() {}

    /** Numbers each pair of a type and an operation, as {@code typeIndex * READS.size() + operation}. It runs on every hit. */
    static int indexOf(Read read, Schema schema) {
        return switch (read.kind()) {
            case GET -> index(((Read.Get) read).key(), 0);
            case GET_ANY -> index(((Read.GetAny) read).key(), 0);
            case MEMBERS -> indexOfMembers((Read.Members) read, schema);
            case COUNT -> index(((Read.Count) read).key(), 2);
            case RANGE ->
                index(((Read.Range) read).key(), ((Read.Range) read).window().isTimed() ? 4 : 3);
        };
    }

    static String of(Call<?> call, Schema schema) {
        if (call instanceof ClientCall.Query query) {
            return READS.get(indexOf(query.read(), schema) % READS.size());
        }
        return call instanceof ClientCall.Apply apply
                ? apply.request().change().operation()
                : BY_CLASS.get(call.getClass());
    }

    /** A read of sums or of a claim counts as the operation that makes it, on the type that the index is kept from. */
    private static int indexOfMembers(Read.Members read, Schema schema) {
        int type = read.key().type();
        if (schema.declares(type)) {
            return index(type, 1);
        }
        if (type == SystemTypes.SUMS
                && !read.id2s().isEmpty()
                && schema.indexes().get(read.id2s().get(0).intValue()) instanceof SumIndex sum) {
            return index(sum.source().number(), 2);
        }
        return schema.indexes().get(type) instanceof UniqueIndex key
                ? index(key.source().number(), 5)
                : index(type, 1);
    }

    private static int index(GraphKey key, int operation) {
        return index(key.typeIndex(), operation);
    }

    private static int index(int type, int operation) {
        return type * READS.size() + operation;
    }
}
