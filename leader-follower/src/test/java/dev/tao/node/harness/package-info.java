/**
 * Runs a whole cluster on one thread: the production roles, dispatcher, wire format and client, on a clock that the test
 * moves. {@link dev.tao.node.harness.VirtualCluster} has one subclass for real databases and one for simulated ones. Start
 * at {@link dev.tao.node.harness.Story}.
 */
@NullMarked
package dev.tao.node.harness;

import org.jspecify.annotations.NullMarked;
