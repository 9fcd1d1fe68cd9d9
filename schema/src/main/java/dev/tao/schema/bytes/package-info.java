/** The primitives of every stored and sent format: varints, fixed-width numbers, byte strings and tagged records. */
@NullMarked
package dev.tao.schema.bytes;

import org.jspecify.annotations.NullMarked;
