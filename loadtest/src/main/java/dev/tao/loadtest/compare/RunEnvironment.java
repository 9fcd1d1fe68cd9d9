package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.management.OperatingSystemMXBean;
import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.servers.ProcessEnvironment;
import dev.tao.loadtest.servers.TaoCluster;
import java.io.IOException;
import java.lang.management.ManagementFactory;

/** The machine, versions and options that a set of figures came from. */
final class RunEnvironment {
    private RunEnvironment() {}

    static ObjectNode describe(ProcessEnvironment environment, Scale scale) throws IOException {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        json.putObject("hardware")
                .put("cpu", ProcessEnvironment.cpuModel().orElse(system.getArch()))
                .put("architecture", system.getArch())
                .put("cores", system.getAvailableProcessors())
                .put("memory_mib", system.getTotalMemorySize() >> 20)
                .put("system", system.getName() + " " + system.getVersion());
        ObjectNode versions =
                json.putObject("versions").put("java", Runtime.version().toString());
        environment.versions().forEach(versions::put);
        json.putObject("settings")
                .put("scale", scale.factor())
                .put("quick", scale.quick())
                .put("runs", scale.runs())
                .put("pinned", environment.canPin())
                .put("jvm", String.join(" ", TaoCluster.jvmOptions()))
                .put("jvm_on_one_core", TaoCluster.ONE_CORE_OPTION)
                .put("mysql", String.join(" ", MysqlServer.SETTINGS))
                .put("seconds_taken", Math.round(environment.elapsedSeconds()));
        return json;
    }
}
