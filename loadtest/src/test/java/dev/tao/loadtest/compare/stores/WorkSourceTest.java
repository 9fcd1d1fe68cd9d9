package dev.tao.loadtest.compare.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.loadtest.compare.check.WrongReply;
import dev.tao.schema.TaoException;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WorkSourceTest {
    @Test
    void aWrongReplyOnAnyThreadEndsTheRunAndFailsIt() {
        var source = new WorkSource<>(Stream.generate(() -> "request").iterator(), StoreDriver.UNTIL_DONE);
        var wrong = new WrongReply("a short page");
        assertThat(source.next()).isEqualTo("request");
        source.fail(new CompletionException(wrong));
        assertThat(source.next()).isNull();
        assertThatThrownBy(source::result).isSameAs(wrong);
    }

    @Test
    void oneWorkersFailureStopsTheOthersAndFailsTheRun() {
        var source = new WorkSource<>(Stream.generate(() -> "request").iterator(), StoreDriver.UNTIL_DONE);

        assertThatThrownBy(() -> source.drain(List.of("sound", "broken"), connection -> {
                    while (source.next() != null) {
                        if (connection.equals("broken")) {
                            throw new SQLException("connection lost");
                        }
                    }
                }))
                .isInstanceOf(TaoException.class)
                .hasRootCauseMessage("connection lost");
    }
}
