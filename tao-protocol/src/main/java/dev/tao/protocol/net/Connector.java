package dev.tao.protocol.net;

import dev.tao.protocol.Address;
import dev.tao.protocol.async.Loop;

/** Opens sockets whose events arrive on one loop, and holds the credentials that their connections present. */
public interface Connector {
    Loop loop();

    /** Starts connecting and returns at once. Called on the loop. */
    ByteSocket connect(Address address, ByteSocket.Listener listener);

    /** Returns the token for a new connection, or an empty string if there is none. */
    String token();

    boolean usesTls();
}
