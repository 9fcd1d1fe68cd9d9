/**
 * What a load test asks for, apart from how it is sent. A {@code Workload} turns a {@code Graph} and a seed into a
 * stream of plain {@code Request}s, which any store can be given. {@code Aggregator} is the front page's data.
 */
@NullMarked
package dev.tao.loadtest.workload;

import org.jspecify.annotations.NullMarked;
