/** {@code tao loadtest}, and its subcommand that drives a running cluster. */
@NullMarked
package dev.tao.cli.loadtest;

import org.jspecify.annotations.NullMarked;
