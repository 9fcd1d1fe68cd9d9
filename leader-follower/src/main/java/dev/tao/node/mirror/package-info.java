/**
 * How a follower knows how far mirrored types are behind their tables. {@link dev.tao.node.mirror.MarkWatch} follows the
 * mirror's marks, and {@link dev.tao.node.mirror.MirroredRead} holds a read to them.
 */
@NullMarked
package dev.tao.node.mirror;

import org.jspecify.annotations.NullMarked;
