package dev.tao.sql.jdbc;

import com.mysql.cj.MysqlConnection;
import com.mysql.cj.Query;
import com.mysql.cj.exceptions.CJCommunicationsException;
import com.mysql.cj.interceptors.QueryInterceptor;
import com.mysql.cj.log.Log;
import com.mysql.cj.protocol.Resultset;
import com.mysql.cj.protocol.ServerSession;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** Breaks a connection just after the server has run a {@code COMMIT}, once. Public, because the driver makes it. */
@SuppressWarnings("TypeParameterUnusedInFormals") // The driver's signatures.
public final class LostAnswer implements QueryInterceptor {
    static final AtomicBoolean ARMED = new AtomicBoolean();

    @Override
    public QueryInterceptor init(MysqlConnection connection, Properties settings, Log log) {
        return this;
    }

    @Override
    public <T extends Resultset> T preProcess(Supplier<String> sql, Query query) {
        return null;
    }

    @Override
    public <T extends Resultset> T postProcess(Supplier<String> sql, Query query, T result, ServerSession session) {
        String text = sql.get();
        if (text != null && text.endsWith("COMMIT") && ARMED.getAndSet(false)) {
            throw new CJCommunicationsException();
        }
        return null;
    }

    @Override
    public boolean executeTopLevelOnly() {
        return true;
    }

    @Override
    public void destroy() {}
}
