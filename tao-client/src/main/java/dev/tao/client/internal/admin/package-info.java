/** What the {@code tao} command and the load tester ask of one node. It needs Jackson, which applications do not. */
@NullMarked
package dev.tao.client.internal.admin;

import org.jspecify.annotations.NullMarked;
