package dev.tao.loadtest.compare;

import java.util.Locale;

/** Tao's figure over a peer's, with what it must reach and what it aims for. Greater is better. */
enum Ratio {
    PIPELINED_VS_BEST(1.3, 2.5),
    SINGLE_VS_BEST(0.95, 1.2),
    GATEWAY_VS_BEST(0.45, 0.75),
    MIX_VS_LOOKASIDE(1.5, 3),
    SMALL_CACHE_VS_LOOKASIDE(1, 2),
    LINKBENCH_VS_LOOKASIDE(1, 2),
    LINKBENCH_4_VS_LOOKASIDE(0.5, 1),
    TAO_MIX_VS_MYSQL(28, 50),
    ALL_WRITES_VS_MYSQL(1.5, 3),
    PAGE_VS_MYSQL(3, 10),
    MEMORY_VS_BEST(1, 1.5);

    final double must;
    final double aim;

    Ratio(double must, double aim) {
        this.must = must;
        this.aim = aim;
    }

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    String unit() {
        return this == MEMORY_VS_BEST ? "edges per resident MiB" : "requests per CPU-second";
    }
}
