package dev.tao.examples.social;

import dev.tao.client.Batch;
import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.client.WriteOp;
import dev.tao.schema.Fields;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Posts, comments and likes. Each post and comment lives on its author's shard, so one transaction can write it, list it
 * under its author, and check that the author still exists.
 *
 * <p>A {@code key} names one submission, such as a random value in a hidden field of the form. Sent again within a day,
 * to any server, it returns the same id and adds nothing.
 */
public final class Posts {
    private final Tao tao;

    public Posts(Tao tao) {
        this.tao = tao;
    }

    /** Returns the post's id, or nothing if the account is gone. */
    public Optional<Long> post(long author, String text, String key) {
        return write(author, "post", "posted", text, key);
    }

    /** Returns the comment's id, or nothing if the post is gone or not this user's to see. */
    public Optional<Long> comment(long author, long post, String text, String key) {
        Optional<List<WriteOp<?>>> rules = rulesFor(author, post);
        if (rules.isEmpty()) {
            return Optional.empty();
        }
        // First under its author, so that deleting the account finds it wherever a crash stops this.
        Optional<Long> comment = write(author, "comment", "commented", text, key);
        if (comment.isEmpty()) {
            return comment;
        }
        WriteOp<Batch> attach = guarded(rules.get(), Op.assocAdd(post, "has_comment", comment.get(), Fields.NONE));
        if (Writes.attempt(tao, attach.requestId("attach/" + comment.get()))) {
            return comment;
        }
        tao.erase("comment", comment.get());
        return Optional.empty();
    }

    /** Returns false if the post is gone or not this user's to see. A second like changes nothing, so it needs no key. */
    public boolean like(long user, long post) {
        return rulesFor(user, post)
                .map(rules -> Writes.attempt(tao, guarded(rules, Op.assocAdd(post, "liked_by", user, Fields.NONE))))
                .orElse(false);
    }

    public void unlike(long user, long post) {
        tao.assocDelete(post, "liked_by", user);
    }

    private Optional<Long> write(long author, String type, String list, String text, String key) {
        String request = type + "/" + author + "/" + key;
        // An edge needs the id, so an empty object reserves it. A crash here leaves nothing that anybody wrote.
        long id = tao.call(Op.objAdd(type, Fields.NONE, author).requestId("reserve/" + request))
                .id();
        WriteOp<Batch> publish = Op.transaction(List.of(
                Op.requireObject("user", author),
                Op.objPut(type, id, Fields.of("author", author, "text", text)),
                Op.assocAdd(author, list, id, Fields.NONE)));
        return Writes.attempt(tao, publish.requestId("publish/" + request)) ? Optional.of(id) : Optional.empty();
    }

    /** What must hold for a user to react to a post. Its author's blocks and followers are on the post's own shard. */
    private Optional<List<WriteOp<?>>> rulesFor(long user, long post) {
        return tao.objGet("post", post)
                .flatMap(Text::of)
                .flatMap(found -> tao.objGet("user", found.author()))
                .map(User::of)
                .map(owner -> List.of(
                        Op.requireObject("post", post),
                        owner.isPrivate() && owner.id() != user
                                ? Op.requireAssoc(owner.id(), "followed_by", user)
                                : Op.requireAssoc(owner.id(), "blocks", user).ifExists(false)));
    }

    private static WriteOp<Batch> guarded(List<WriteOp<?>> rules, WriteOp<?> write) {
        List<WriteOp<?>> steps = new ArrayList<>(rules);
        steps.add(write);
        return Op.transaction(steps);
    }
}
