package dev.tao.junit;

import dev.tao.client.Tao;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Lets the tests of a class, and of the classes nested in it, take a {@link Tao} or an {@link EmbeddedTao} as a
 * parameter. Give the schema in exactly one of the three ways.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@ExtendWith(TaoExtension.class)
public @interface TaoTest {
    /** The schema itself, as YAML. */
    String schema() default "";

    /** A schema file, relative to the working directory. */
    String schemaFile() default "";

    /** A schema on the class path: from its root with a leading slash, or else beside the test class. */
    String schemaResource() default "";

    /** Whether each test has a graph of its own, as by default, or the class shares one. */
    Graph graph() default Graph.PER_TEST;

    /** How long a graph lives. */
    enum Graph {
        /** Each test starts with an empty one, which its {@code BeforeEach} and {@code AfterEach} methods share. */
        PER_TEST,
        /** All tests share one, as do constructors and {@code BeforeAll} and {@code AfterAll} methods. */
        PER_CLASS
    }
}
