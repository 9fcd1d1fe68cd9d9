/** The stored forms of the indexes' rows. All are edges, and only leaders write them. A list's entries need no class: each is a plain edge. */
@NullMarked
package dev.tao.protocol.index;

import org.jspecify.annotations.NullMarked;
