package dev.tao.server.metrics;

import dev.tao.protocol.job.ErasureRows;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.InspectCall;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.protocol.write.Write;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The label of each call: for clients' reads and writes, the name that the API has for them. */
final class OperationNames {
    static final List<String> READS = List.of("obj_get", "assoc_get", "assoc_count", "assoc_range", "assoc_time_range");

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
            Map.entry(PeerCall.Heartbeat.class, "pulse"),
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

    /** Its place in {@link #READS}. */
    static int indexOf(Read read) {
        if (!(read instanceof Read.Range range)) {
            return read instanceof Read.Get ? 0 : 1;
        }
        Window window = range.window();
        if (window.limit() == 0) {
            return 2;
        }
        return window.high() == Long.MAX_VALUE && window.low() == Long.MIN_VALUE ? 3 : 4;
    }

    static String of(Call<?> call) {
        if (call instanceof ClientCall.Query query) {
            return READS.get(indexOf(query.read()));
        }
        return call instanceof ClientCall.Apply apply ? of(apply.change()) : BY_CLASS.get(call.getClass());
    }

    private static String of(Write write) {
        if (write instanceof Write.Allocate) {
            return "obj_add";
        }
        if (write instanceof Write.Update) {
            return "obj_update";
        }
        if (write instanceof Write.ChangeType) {
            return "assoc_change_type";
        }
        if (write instanceof Write.Put) {
            return write.key().isEdge() ? "assoc_add" : "obj_put";
        }
        if (write instanceof Write.Delete) {
            return write.key().isEdge() ? "assoc_delete" : "obj_delete";
        }
        return ErasureRows.isBegunBy(write) ? "erase" : BY_CLASS.get(write.getClass());
    }
}
