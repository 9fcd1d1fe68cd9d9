package dev.tao.protocol.net;

import java.nio.file.Path;
import java.util.Optional;

/** The token and the TLS settings of the connections that a process opens. They are asked for again at each new connection. */
public interface ConnectionSettings {
    /** Empty if there is none. */
    String token();

    boolean usesTls();

    /** A PEM file of the only authorities to trust. */
    Optional<Path> tlsCa();
}
