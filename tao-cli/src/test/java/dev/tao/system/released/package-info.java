/** Holds today's code to what commit 6bc0cc1 stored and documented. The resources beside these tests are frozen. */
@NullMarked
package dev.tao.system.released;

import org.jspecify.annotations.NullMarked;
