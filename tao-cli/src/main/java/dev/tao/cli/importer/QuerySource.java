package dev.tao.cli.importer;

import dev.tao.cli.source.SourceQuery;
import dev.tao.cli.source.SourceSession;
import dev.tao.sql.jdbc.DatabaseUrl;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A query on a live database. Each opening runs it afresh. */
final class QuerySource implements ImportSource {
    private final String url;
    private final @Nullable Path caFile;
    private final String sql;
    private @Nullable SourceSession session;
    private @Nullable QueryRows rows;

    QuerySource(String url, @Nullable Path caFile, String sql) {
        this.caFile = caFile;
        this.url = url;
        this.sql = sql;
    }

    @Override
    public RecordReader open(ImportTarget target, ReadOptions options) throws IOException {
        close();
        session = SourceSession.open(DatabaseUrl.parseAll(List.of(url), caFile).get(0));
        SourceQuery query = session.queryOfUser(sql);
        var names = new ColumnNames(target);
        rows = new QueryRows(query, names, options);
        return new RecordReader(rows, names, options);
    }

    @Override
    public boolean isLive() {
        return true;
    }

    @Override
    public long size() {
        return 0;
    }

    @Override
    public long bytesRead() {
        return rows == null ? 0 : rows.charsRead();
    }

    @Override
    public String describe(IOException failure) {
        return String.valueOf(failure.getMessage());
    }

    @Override
    public void close() {
        if (session != null) {
            session.close();
        }
    }
}
