/**
 * {@code tao loadtest run}: a {@code LoadRunner} sends a workload through a {@code Driver}, and a {@code LoadReport}
 * presents the results.
 */
@NullMarked
package dev.tao.loadtest.run;

import org.jspecify.annotations.NullMarked;
