/** Drafts a schema file from the catalog of the user's database. */
@NullMarked
package dev.tao.cli.draft;

import org.jspecify.annotations.NullMarked;
