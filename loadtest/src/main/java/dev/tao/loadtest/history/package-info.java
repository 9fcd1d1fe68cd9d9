/**
 * Checks a cluster against its guarantees from what its clients saw, and nothing else. {@link
 * dev.tao.loadtest.history.Traffic} makes and records the operations; start reading at {@link
 * dev.tao.loadtest.history.HistoryChecker}. Transfers, unique names, lists, expiry and erasure each have a {@code Scenario}, which checks rows of its own.
 */
@NullMarked
package dev.tao.loadtest.history;

import org.jspecify.annotations.NullMarked;
