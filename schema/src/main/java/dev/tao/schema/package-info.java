/**
 * What an application declares: types, fields, indexes and mirrored tables, with field values and errors. {@link
 * dev.tao.schema.SchemaFile} reads the declaration, {@code SchemaChange} plans a change to it, {@code SchemaCodec} stores it, and
 * {@code FieldCodec} turns field values into their stored bytes.
 */
@NullMarked
package dev.tao.schema;

import org.jspecify.annotations.NullMarked;
