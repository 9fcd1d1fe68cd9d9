/**
 * {@code tao loadtest compare}: tao beside Redis, memcached, look-aside Redis over MySQL, and MySQL alone. A scenario
 * describes each side as a {@code Contender}, and has {@code InterleavedRounds} time them. Start at {@code RatioScenarios}.
 */
@NullMarked
package dev.tao.loadtest.compare;

import org.jspecify.annotations.NullMarked;
