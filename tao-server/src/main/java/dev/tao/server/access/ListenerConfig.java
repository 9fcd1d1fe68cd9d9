package dev.tao.server.access;

import dev.tao.node.access.Keyring;
import javax.net.ssl.KeyManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * What all the ports of a process have in common.
 *
 * @param certificate the first one; null for plain text
 */
public record ListenerConfig(
        String host, Keyring keyring, @Nullable KeyManagerFactory certificate) {}
