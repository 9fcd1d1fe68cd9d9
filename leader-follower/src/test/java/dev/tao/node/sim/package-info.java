/**
 * The simulated databases, which let one seed replay a whole cluster. {@link dev.tao.node.sim.SimCluster} runs nodes on
 * them, and {@link dev.tao.node.sim.Simulation} is a run with random faults. The stories here need simulated clocks,
 * replicas or delays.
 */
@NullMarked
package dev.tao.node.sim;

import org.jspecify.annotations.NullMarked;
