package dev.tao.sql.testing;

import com.mysql.cj.MysqlConnection;
import com.mysql.cj.Query;
import com.mysql.cj.interceptors.QueryInterceptor;
import com.mysql.cj.log.Log;
import com.mysql.cj.protocol.Resultset;
import com.mysql.cj.protocol.ServerSession;
import java.util.Properties;
import java.util.function.Supplier;

/** Sees each round trip of a connection whose URL names it in {@code queryInterceptors}. The driver makes it, so it must be public. */
@SuppressWarnings("TypeParameterUnusedInFormals") // The driver's signatures.
public interface StatementListener extends QueryInterceptor {
    void onAnswered(String text);

    @Override
    default QueryInterceptor init(MysqlConnection connection, Properties settings, Log log) {
        return this;
    }

    @Override
    default <T extends Resultset> T preProcess(Supplier<String> sql, Query query) {
        return null;
    }

    @Override
    default <T extends Resultset> T postProcess(Supplier<String> sql, Query query, T result, ServerSession session) {
        onAnswered(sql.get());
        return null;
    }

    @Override
    default boolean executeTopLevelOnly() {
        return true;
    }

    @Override
    default void destroy() {}
}
