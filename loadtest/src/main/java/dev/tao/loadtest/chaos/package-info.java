/**
 * {@code tao loadtest chaos}: a cluster of real processes under checked load and random faults. Start at {@link
 * dev.tao.loadtest.chaos.ChaosRun}. A new kind of fault is one more entry in {@link dev.tao.loadtest.chaos.FaultCatalog}.
 */
@NullMarked
package dev.tao.loadtest.chaos;

import org.jspecify.annotations.NullMarked;
