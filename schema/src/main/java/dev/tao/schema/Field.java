package dev.tao.schema;

import org.jspecify.annotations.Nullable;

/**
 * One declared field.
 *
 * @param number identifies the field in stored data, and never changes
 * @param defaultValue what a read returns when no value is stored
 */
public record Field(
        int number, String name, FieldType type, @Nullable Object defaultValue) {}
