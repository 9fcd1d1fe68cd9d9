/**
 * What an application declares: types and fields, with their values and errors. {@link dev.tao.schema.SchemaFile} reads
 * the declaration, {@link dev.tao.schema.SchemaChange} plans a change to it, and {@link dev.tao.schema.FieldCodec}
 * turns field values into their stored bytes.
 */
@NullMarked
package dev.tao.schema;

import org.jspecify.annotations.NullMarked;
