package dev.tao.cli.binlog;

import dev.tao.cli.source.SourceTable;
import dev.tao.schema.bytes.Blob;
import org.jspecify.annotations.Nullable;

/** Receives what a binary log says has happened, in order. */
public interface LogListener {
    /** Whether a table's rows are worth decoding. The name is {@linkplain SourceTable.Name#folded folded}, as are those below. */
    boolean wants(SourceTable.Name table);

    /** Comes before a wanted table's rows, with a code for the type of each of its columns. */
    void onLayout(SourceTable.Name table, Blob columnTypes);

    /** An insert has no row before, and a delete none after. */
    void onRow(SourceTable.Name table, @Nullable RowImage before, @Nullable RowImage after);

    /** Rows have changed in a form that cannot be read: in one table, or in any if it is null. */
    void onUnreadable(SourceTable.@Nullable Name table);

    /** Any statement but those that begin and end transactions. {@code database} is its session's default one, or empty. */
    void onStatement(String database, String sql);

    /** An XA transaction begins, whose rows are logged when it is prepared and take effect when it commits. */
    void onXaStart();

    /** Here and below, {@code xid} is the transaction's two names in hexadecimal. */
    void onXaPrepared(String xid);

    void onXaEnded(String xid, boolean isCommitted);
}
