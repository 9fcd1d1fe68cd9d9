/**
 * What the gateway, the commands and the simulation need from the client. It is no part of the API, and changes without
 * notice.
 */
@NullMarked
package dev.tao.client.internal;

import org.jspecify.annotations.NullMarked;
