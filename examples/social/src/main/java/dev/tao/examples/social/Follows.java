package dev.tao.examples.social;

import dev.tao.client.Batch;
import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.client.WriteOp;
import dev.tao.schema.Fields;
import java.util.List;

/**
 * Follows, follow requests and blocks.
 *
 * <p>Each half of an edge is a row of its own, so a follow and a block must name the same halves: a follow is written as
 * {@code (ada, followed_by, bob)}, and tao adds {@code (bob, follows, ada)}. Then either the follow finds Ada's block and
 * fails, or the block finds the follow and deletes it.
 */
public final class Follows {
    private final Tao tao;

    public Follows(Tao tao) {
        this.tao = tao;
    }

    /** Follows a public account, or asks to follow a private one. Returns where the follower now stands. */
    public Standing follow(long follower, long target) {
        requireTwo(follower, target);
        // A cached answer will do, since an account is private or public for life.
        boolean isPrivate =
                tao.objGet("user", target).map(User::of).map(User::isPrivate).orElse(true);
        WriteOp<Batch> follow = Op.transaction(List.of(
                Op.requireObject("user", target),
                Op.requireObject("user", follower),
                Op.requireAssoc(target, "blocks", follower).ifExists(false),
                Op.requireAssoc(target, "followed_by", follower).ifExists(false),
                Op.assocAdd(target, isPrivate ? "requested_by" : "followed_by", follower, Fields.NONE)));
        if (Writes.attempt(tao, follow)) {
            return isPrivate ? Standing.REQUESTED : Standing.FOLLOWING;
        }
        // What refused it may be newer than the cache.
        Standing.Query standing = Standing.Query.of(follower, target).latest();
        return standing.in(tao.batch(standing.ops()));
    }

    /** Turns a request into a follow in one step. Does nothing if it was withdrawn, or removed by a block. */
    public void approve(long target, long follower) {
        Writes.attempt(tao, Op.assocChangeType(target, "requested_by", follower, "followed_by"));
    }

    /** Ends a follow, or withdraws or declines a request. */
    public void unfollow(long follower, long target) {
        tao.transaction(
                Op.assocDelete(target, "followed_by", follower), Op.assocDelete(target, "requested_by", follower));
    }

    /** Ends follows and requests in both directions, and keeps the blocked user from making new ones. */
    public void block(long blocker, long blocked) {
        requireTwo(blocker, blocked);
        tao.transaction(
                Op.assocAdd(blocker, "blocks", blocked, Fields.NONE),
                Op.assocDelete(blocker, "followed_by", blocked),
                Op.assocDelete(blocker, "requested_by", blocked),
                Op.assocDelete(blocker, "follows", blocked),
                Op.assocDelete(blocker, "requested", blocked));
    }

    public void unblock(long blocker, long blocked) {
        tao.assocDelete(blocker, "blocks", blocked);
    }

    private static void requireTwo(long user, long other) {
        if (user == other) {
            throw new IllegalArgumentException("users cannot follow or block themselves");
        }
    }
}
