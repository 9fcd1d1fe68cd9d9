package dev.tao.schema.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;

/** Loads the machine or needs Node, so only {@code ./check --all} runs it. Unlike a {@link Slow} test, it may run beside others. */
@Tag("heavy")
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
public @interface Heavy {}
