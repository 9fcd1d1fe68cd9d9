package dev.tao.junit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.TaoException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.commons.support.AnnotationSupport;

/** The {@link TaoTest} that applies to a test, and the context of the class that has it. */
record Declaration(TaoTest annotation, ExtensionContext classContext) {
    /** Finds the nearest annotation, going outwards through nested classes. */
    static Declaration of(ExtensionContext context) {
        return AnnotationSupport.findAnnotation(context.getElement(), TaoTest.class)
                .map(found -> new Declaration(found, context))
                .orElseGet(() -> of(context.getParent().orElseThrow()));
    }

    Schema schema() {
        if (Stream.of(annotation.schema(), annotation.schemaFile(), annotation.schemaResource())
                        .filter(source -> !source.isEmpty())
                        .count()
                != 1) {
            throw TaoException.invalid("@TaoTest on " + testClass().getSimpleName()
                    + " needs exactly one of schema, schemaFile and schemaResource");
        }
        if (!annotation.schemaFile().isEmpty()) {
            return SchemaFile.read(Path.of(annotation.schemaFile()).toAbsolutePath());
        }
        return SchemaFile.parse(
                annotation.schema().isEmpty() ? resource(annotation.schemaResource()) : annotation.schema());
    }

    private String resource(String name) {
        try (InputStream file = testClass().getResourceAsStream(name)) {
            if (file == null) {
                throw TaoException.invalid(
                        "there is no resource " + TaoException.quote(name) + "; a name is looked up beside "
                                + testClass().getName() + ", or with a leading / from the root of the class path");
            }
            return new String(file.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Class<?> testClass() {
        return classContext.getRequiredTestClass();
    }
}
