package dev.tao.node.story;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.node.sim.Scheduler;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** A point that one kind of message passes, where a story can count them and hold them back. */
public final class Tap<T> {
    private record Message(Runnable deliver, Consumer<TaoException> fail) {}

    /** Messages held back. Whatever is done with them, the cluster then settles. */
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

        /** Fails whoever waits for them. A {@link #release} afterwards makes a request arrive all the same. */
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
    private final List<Hold> holds = new ArrayList<>();
    private final List<T> seen = new ArrayList<>();

    Tap(Scheduler scheduler) {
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

    /** Every message that has come this far, held or not. */
    public List<T> seen() {
        return List.copyOf(seen);
    }

    void pass(T message, Runnable deliver, Consumer<TaoException> fail) {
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
