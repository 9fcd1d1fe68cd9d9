package dev.tao.examples.social;

import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.client.WriteOp;
import dev.tao.schema.Fields;
import dev.tao.schema.TaoException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Posts, comments and votes. Each is one transaction, and tao moves the scores and lists that depend on it.
 *
 * <p>A {@code submission} is a random value in a hidden field of the form. It is a unique key, so a form that is sent
 * twice adds one object. A request id would not do, because the second write has another {@code created}.
 */
public final class Posts {
    private final Tao tao;

    public Posts(Tao tao) {
        this.tao = tao;
    }

    /** Empty if the account is gone. */
    public Optional<Post> post(User author, String text, String submission) {
        Fields post = Fields.of("author", author.id(), "text", text, "private", author.isPrivate());
        return addOnce("post", post, submission, List.of(Op.requireObject("user", author.id())))
                .map(Post::of);
    }

    /** Returns the comment's id, or nothing if the post is gone or not this user's to see. */
    public Optional<Long> comment(long author, Post post, String text, String submission) {
        Fields comment = Fields.of("author", author, "post", post.id(), "text", text);
        return addOnce("comment", comment, submission, mayReact(author, post)).map(TaoObject::id);
    }

    /** Returns false if the post is gone or not this user's to see, or if they have already voted on it. */
    public boolean vote(long user, Post post, boolean up) {
        int vote = up ? 1 : -1;
        var add = Op.assocAdd(post.id(), "voted_by", user, Fields.of("vote", vote));
        return Writes.attempt(tao, Writes.guarded(mayReact(user, post), add.ifExists(false), addKarma(post, vote)));
    }

    /** Takes a vote back, with the karma that it gave. The version keeps two such calls from taking it twice. */
    public void unvote(long user, Post post) {
        tao.assocGet(post.id(), "voted_by", user).ifPresent(vote -> {
            var delete = Op.assocDelete(post.id(), "voted_by", user).ifVersion(vote.version());
            var refund = addKarma(post, -vote.fields().getLong("vote"));
            Writes.attempt(tao, Op.transaction(List.of(delete, refund)));
        });
    }

    private static WriteOp<TaoObject> addKarma(Post post, long amount) {
        return Op.objIncrement("user", post.author(), Fields.of("karma", amount));
    }

    private static List<WriteOp<?>> mayReact(long user, Post post) {
        return List.of(
                Op.requireObject("post", post.id()),
                Op.requireObject("user", user),
                post.isPrivate() && post.author() != user
                        ? Op.requireAssoc(post.author(), "followed_by", user)
                        : Op.requireAssoc(post.author(), "blocks", user).ifExists(false));
    }

    private Optional<TaoObject> addOnce(String type, Fields fields, String submission, List<WriteOp<?>> rules) {
        // With the author in it, nobody is handed another's object by guessing a submission.
        String key = fields.getLong("author") + "/" + submission;
        var add = Op.objAdd(type, fields.with("created", Instant.now()).with("submission", key));
        try {
            return Optional.of(tao.call(Writes.guarded(rules, add)).get(add));
        } catch (TaoException e) {
            return switch (e.code()) {
                case NOT_UNIQUE -> tao.call(Op.objFind(type, "submission", key).latest());
                case CONDITION_FAILED -> Optional.empty();
                default -> throw e;
            };
        }
    }
}
