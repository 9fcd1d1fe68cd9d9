/**
 * A whole cluster on one thread, from one seed: the production roles, router and client over a simulated network, clock
 * and store. {@link dev.tao.node.sim.SimCluster} is the fixture, and {@link dev.tao.node.sim.Simulation} a run with
 * random faults.
 */
@NullMarked
package dev.tao.node.sim;

import org.jspecify.annotations.NullMarked;
