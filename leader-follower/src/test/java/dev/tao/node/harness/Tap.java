package dev.tao.node.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** A point that one kind of message passes, where a story can count them and hold them back. */
public final class Tap<T> {
    private record Message(Runnable deliver, Consumer<TaoException> fail) {}

    /** Messages held back. Releasing, failing or dropping them also runs every task that is then due. */
    public final class Hold {
        private final Predicate<T> wanted;
        private final int most;
        private final List<Message> caught = new ArrayList<>();

        private Hold(Predicate<T> wanted, int most) {
            this.wanted = wanted;
            this.most = most;
        }

        public void release() {
            end(message -> message.deliver().run());
        }

        /** Fails their callers. A {@link #release} afterwards makes a request arrive all the same. */
        public void fail(ErrorCode code) {
            end(message -> message.fail().accept(new TaoException(code, "the story failed it")));
        }

        public void drop() {
            end(message -> {});
        }

        private void end(Consumer<Message> action) {
            scheduler.settle();
            assertThat(caught).as("messages held").isNotEmpty();
            holds.remove(this);
            caught.forEach(action);
            scheduler.settle();
        }
    }

    private final Scheduler scheduler;
    private final Class<T> type;
    private final List<Hold> holds = new ArrayList<>();
    private final List<T> seen = new ArrayList<>();

    Tap(Scheduler scheduler, Class<T> type) {
        this.type = type;
        this.scheduler = scheduler;
    }

    public Hold holdNext() {
        return holdNext(message -> true);
    }

    public Hold holdNext(Predicate<T> wanted) {
        return add(new Hold(wanted, 1));
    }

    public Hold holdAll() {
        return add(new Hold(message -> true, Integer.MAX_VALUE));
    }

    /** Returns every message that has reached this tap, held or not. */
    public List<T> seen() {
        return List.copyOf(seen);
    }

    /** Delivers a message, unless the tap for its type, if there is one, holds it back. */
    static void pass(List<Tap<?>> taps, Object message, Runnable deliver, Consumer<TaoException> fail) {
        for (Tap<?> tap : taps) {
            if (tap.type.isInstance(message)) {
                tap.pass(message, deliver, fail);
                return;
            }
        }
        deliver.run();
    }

    private void pass(Object untyped, Runnable deliver, Consumer<TaoException> fail) {
        T message = type.cast(untyped);
        seen.add(message);
        holds.stream()
                .filter(hold -> hold.caught.size() < hold.most && hold.wanted.test(message))
                .findFirst()
                .ifPresentOrElse(hold -> hold.caught.add(new Message(deliver, fail)), deliver);
    }

    private Hold add(Hold hold) {
        holds.add(hold);
        return hold;
    }
}
