package dev.tao.client;

import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Follows a read's cursors to its last page, and reads each page only when it is needed. */
final class PageIterator<T> implements Iterator<Page<T>> {
    private final Tao tao;
    private @Nullable ReadOp<Page<T>> nextRead;

    private PageIterator(Tao tao, ReadOp<Page<T>> first) {
        this.tao = tao;
        this.nextRead = first;
    }

    static <T> Stream<Page<T>> stream(Tao tao, ReadOp<Page<T>> first) {
        return StreamSupport.stream(
                Spliterators.spliteratorUnknownSize(new PageIterator<>(tao, first), Spliterator.ORDERED), false);
    }

    @Override
    public boolean hasNext() {
        return nextRead != null;
    }

    @Override
    public Page<T> next() {
        if (nextRead == null) {
            throw new NoSuchElementException();
        }
        Page<T> page = tao.call(nextRead);
        nextRead = page.next() == null ? null : nextRead.continuedAfter(page.next());
        return page;
    }
}
