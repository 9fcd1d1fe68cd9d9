package dev.tao.server.gateway;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.SequenceInputStream;
import java.util.Collections;
import java.util.List;

/** A request's body. It is kept in pieces, because a heap with room to spare may have no gap for one array of many megabytes. */
final class RequestBody {
    static final RequestBody EMPTY = new RequestBody(List.of());

    private final List<byte[]> pieces;

    RequestBody(List<byte[]> pieces) {
        this.pieces = pieces;
    }

    static RequestBody of(byte[] bytes) {
        return bytes.length == 0 ? EMPTY : new RequestBody(List.of(bytes));
    }

    boolean isEmpty() {
        return pieces.isEmpty();
    }

    JsonParser parser(JsonMapper mapper) throws IOException {
        return pieces.size() == 1
                ? mapper.createParser(pieces.get(0))
                : mapper.createParser(new SequenceInputStream(Collections.enumeration(
                        pieces.stream().map(ByteArrayInputStream::new).toList())));
    }
}
