package dev.tao.cli.source;

import dev.tao.schema.FieldType;
import dev.tao.schema.TaoException;
import dev.tao.sql.jdbc.DatabaseUrl;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One run of a query in a {@link SourceSession}. It holds one row at a time. */
public final class SourceQuery {
    private final SourceSession session;
    private final DatabaseUrl url;
    private final PreparedStatement statement;
    private final ResultSet rows;
    private final List<String> labels = new ArrayList<>();
    private final List<SqlType> types = new ArrayList<>();
    private boolean hasEnded;

    SourceQuery(SourceSession session, String sql) throws SQLException {
        this.session = session;
        this.url = session.url();
        this.statement = session.connection().prepareStatement(sql);
        if (session.isMysql()) {
            // This size tells Connector/J to stream. With any other it reads the whole result first.
            statement.setFetchSize(Integer.MIN_VALUE);
        }
        this.rows = statement.executeQuery();
        ResultSetMetaData columns = rows.getMetaData();
        for (int i = 1; i <= columns.getColumnCount(); i++) {
            labels.add(columns.getColumnLabel(i));
            types.add(session.isMysql() ? SqlType.ofMysql(columns.getColumnTypeName(i)) : SqlType.SQLITE);
        }
    }

    public List<String> labels() {
        return List.copyOf(labels);
    }

    /** Whether a column holds wall-clock times, on a server whose own zone suggests that they are not UTC. */
    public boolean mayBeLocalTime(int column) {
        return !session.isInUtc() && (types.get(column) == SqlType.DATETIME || types.get(column) == SqlType.DATE);
    }

    /** The server's own zone, if that is not UTC and has a name other than SYSTEM. */
    public Optional<ZoneId> serverZone() {
        return session.serverZone();
    }

    /** Moves to the next row, if there is one. */
    public boolean next() throws IOException {
        try {
            if (!hasEnded && !rows.next()) {
                hasEnded = true;
                statement.close();
            }
            return !hasEnded;
        } catch (SQLException e) {
            throw new IOException(url + " broke off the query (" + url.explain(e) + ")");
        }
    }

    /** Returns a value of the current row as text to parse into a field of the wanted type, or null if it has none. */
    public @Nullable String text(int column, FieldType wanted) {
        try {
            return types.get(column).text(rows, column + 1, wanted);
        } catch (SQLException | DateTimeException e) {
            throw unreadable(column, TaoException.quote(url.explain(e)));
        } catch (CharacterCodingException e) {
            throw unreadable(column, "its bytes are not UTF-8; use a bytes field, or convert it in the query");
        }
    }

    private TaoException unreadable(int column, String cause) {
        return TaoException.invalid("column " + TaoException.quote(labels.get(column)) + " cannot be read: " + cause);
    }
}
