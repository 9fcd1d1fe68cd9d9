package dev.tao.examples.social;

import dev.tao.client.Assoc;
import dev.tao.client.Batch;
import dev.tao.client.Op;
import dev.tao.client.ReadOp;
import java.util.List;
import java.util.Optional;

/** Where a viewer stands with another user. */
public enum Standing {
    STRANGER,
    REQUESTED,
    FOLLOWING,
    BLOCKED;

    /** The reads that determine a standing. All are on the other user's shard, where {@link Follows} decides. */
    record Query(
            ReadOp<Optional<Assoc>> blocked, ReadOp<Optional<Assoc>> following, ReadOp<Optional<Assoc>> requested) {
        static Query of(long viewer, long user) {
            return new Query(
                    Op.assocGet(user, "blocks", viewer),
                    Op.assocGet(user, "followed_by", viewer),
                    Op.assocGet(user, "requested_by", viewer));
        }

        Query latest() {
            return new Query(blocked.latest(), following.latest(), requested.latest());
        }

        List<Op<?>> ops() {
            return List.of(blocked, following, requested);
        }

        Standing in(Batch answers) {
            if (answers.get(blocked).isPresent()) {
                return BLOCKED;
            }
            if (answers.get(following).isPresent()) {
                return FOLLOWING;
            }
            return answers.get(requested).isPresent() ? REQUESTED : STRANGER;
        }
    }
}
