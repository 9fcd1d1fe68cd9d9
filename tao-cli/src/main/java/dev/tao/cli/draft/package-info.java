/** Drafts a schema file from the catalog of the user's database. {@link dev.tao.cli.draft.SchemaDraft} has the steps in order. */
@NullMarked
package dev.tao.cli.draft;

import org.jspecify.annotations.NullMarked;
