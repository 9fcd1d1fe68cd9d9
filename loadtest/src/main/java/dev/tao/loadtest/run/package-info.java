/** {@code tao loadtest run}: a {@code LoadRunner} sends a workload through a {@code Driver}, and a {@code LoadReport} tells what came of it. */
@NullMarked
package dev.tao.loadtest.run;

import org.jspecify.annotations.NullMarked;
