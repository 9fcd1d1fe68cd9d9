/**
 * A small social network. {@link dev.tao.examples.social.Pages} reads; {@link dev.tao.examples.social.Follows}, {@link
 * dev.tao.examples.social.Posts} and {@link dev.tao.examples.social.Accounts} write; {@link dev.tao.examples.social.Demo}
 * uses them all. None keeps any state, and the schema, {@code social.yaml}, does most of the work.
 */
@NullMarked
package dev.tao.examples.social;

import org.jspecify.annotations.NullMarked;
