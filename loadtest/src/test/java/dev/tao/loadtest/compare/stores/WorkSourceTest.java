package dev.tao.loadtest.compare.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.loadtest.compare.check.WrongReply;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WorkSourceTest {
    @Test
    void aWrongReplyOnAnyThreadEndsTheRunAndFailsIt() {
        var feed = new WorkSource<>(Stream.generate(() -> "request").iterator(), StoreDriver.UNTIL_DONE);
        var wrong = new WrongReply("a short page");
        assertThat(feed.next()).isEqualTo("request");
        feed.fail(new CompletionException(wrong));
        assertThat(feed.next()).isNull();
        assertThatThrownBy(feed::result).isSameAs(wrong);
    }
}
