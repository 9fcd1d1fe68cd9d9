/** A real tao for an application's own tests. Start at {@link dev.tao.junit.TaoTest}. */
@NullMarked
package dev.tao.junit;

import org.jspecify.annotations.NullMarked;
