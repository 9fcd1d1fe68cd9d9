package dev.tao.cli.mirror;

import dev.tao.protocol.mirror.Moment;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * The rounds that no mark may cover yet, because a cascade of theirs may have been followed only in part.
 *
 * <p>Say that a round comes to a user's delete, which took a story and its comments. Before the mirror reads the story, another
 * is inserted under its id. So the story seems to have lasted, and its comments stay until the next round brings that insert. The same
 * can then happen a level further down.
 */
final class OpenRounds {
    /** When each began, oldest first. */
    private final Deque<Moment> rounds = new ArrayDeque<>();

    private boolean hasDeepCascade;
    private boolean hasReusedId;

    /** Notes what the present round has applied. */
    void onApplied(Changes changes, Cascades cascades) {
        hasDeepCascade |= changes.deleted.keySet().stream()
                .flatMap(parent -> cascades.descendantsOf(parent).stream())
                .anyMatch(cascades::followDeletesOf);
        hasReusedId |= changes.hasReusedId;
    }

    /** Ends the present round, and returns when the last one began that is now known to be whole, if that is news. */
    @Nullable
    Moment end(Moment began) {
        rounds.add(began);
        int inDoubt = !hasDeepCascade ? 0 : hasReusedId ? Refresher.DEPTH_MAX : 1;
        hasDeepCascade = false;
        hasReusedId = false;
        Moment whole = null;
        while (rounds.size() > inDoubt) {
            whole = rounds.remove();
        }
        return whole;
    }

    boolean isEmpty() {
        return rounds.isEmpty();
    }
}
