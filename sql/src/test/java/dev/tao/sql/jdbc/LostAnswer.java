package dev.tao.sql.jdbc;

import com.mysql.cj.exceptions.CJCommunicationsException;
import dev.tao.sql.testing.StatementListener;
import java.util.concurrent.atomic.AtomicBoolean;

/** Breaks a connection just after the server has run a {@code COMMIT}, once. */
public final class LostAnswer implements StatementListener {
    static final AtomicBoolean ARMED = new AtomicBoolean();

    @Override
    public void onAnswered(String text) {
        if (text != null && text.endsWith("COMMIT") && ARMED.getAndSet(false)) {
            throw new CJCommunicationsException();
        }
    }
}
