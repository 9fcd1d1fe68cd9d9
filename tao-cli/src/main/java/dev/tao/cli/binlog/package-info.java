/** Reads a server's binary log as a replica does, starting at {@link dev.tao.cli.binlog.BinlogStream}. Only this package uses the library for that. */
@NullMarked
package dev.tao.cli.binlog;

import org.jspecify.annotations.NullMarked;
