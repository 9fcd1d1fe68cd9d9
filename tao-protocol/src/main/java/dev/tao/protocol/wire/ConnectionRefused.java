package dev.tao.protocol.wire;

import dev.tao.schema.TaoException;

/** The cause of a call's failure when the host answered that nothing listens on the port. */
public final class ConnectionRefused extends Exception {
    private static final long serialVersionUID = 1;

    public ConnectionRefused() {
        super(null, null, false, false);
    }

    public static boolean caused(TaoException failure) {
        return failure.getCause() instanceof ConnectionRefused;
    }
}
