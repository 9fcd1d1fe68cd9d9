/** The part of a write's result that applications see. */
@NullMarked
package dev.tao.schema.write;

import org.jspecify.annotations.NullMarked;
