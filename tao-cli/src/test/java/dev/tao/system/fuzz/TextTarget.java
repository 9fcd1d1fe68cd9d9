package dev.tao.system.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tao.schema.bytes.Blob;
import java.util.List;

/** A target whose inputs are text in UTF-8. */
public interface TextTarget extends Target {
    List<String> texts();

    boolean check(String text);

    @Override
    default List<Blob> seeds() {
        return texts().stream().map(Blob::utf8).toList();
    }

    @Override
    default boolean check(byte[] input) {
        return check(new String(input, UTF_8));
    }

    /** Text takes far longer to parse than packed bytes. */
    @Override
    default int everydayInputs() {
        return 200;
    }
}
