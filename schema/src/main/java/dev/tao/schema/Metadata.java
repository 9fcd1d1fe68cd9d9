package dev.tao.schema;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a record component that is not a field, but an object's {@code id}, {@code type} or {@code version}, or an edge's
 * {@code id1}, {@code atype}, {@code id2}, {@code time} or {@code version}. It is filled on a read, and left out of a write.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Metadata {}
