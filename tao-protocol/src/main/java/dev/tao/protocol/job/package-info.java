/** Long-running work as it is stored, and the writes that start it. Leaders carry it out. */
@NullMarked
package dev.tao.protocol.job;

import org.jspecify.annotations.NullMarked;
