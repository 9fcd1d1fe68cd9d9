package dev.tao.examples.social;

import dev.tao.client.Assoc;
import dev.tao.client.Batch;
import dev.tao.client.Job;
import dev.tao.client.Op;
import dev.tao.client.Range;
import dev.tao.client.Tao;
import dev.tao.client.WriteOp;
import dev.tao.schema.Fields;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Signing up, and leaving for good. */
public final class Accounts {
    private static final int PAGE_EDGES = 100;

    private final Tao tao;

    public Accounts(Tao tao) {
        this.tao = tao;
    }

    /** Returns the new user's id. The {@code key} is as for {@link Posts}. */
    public long signUp(String name, boolean isPrivate, String key) {
        return tao.call(Op.objAdd("user", Fields.of("name", name, "private", isPrivate))
                        .requestId("sign-up/" + key))
                .id();
    }

    /**
     * Deletes an account, its comments, and its posts with all the comments on them. An erasure takes one object and its
     * edges and does not cascade, so this walks what the account owns.
     *
     * <p>Each owner is deleted first, which stops additions but keeps its lists, and is erased last. So after a failure,
     * calling this again finds whatever is left. Run it from a queue that retries.
     *
     * @return the jobs that remove the edges, which tao finishes by itself
     */
    public List<Job> delete(long user) {
        List<Job> jobs = new ArrayList<>();
        tao.objDelete("user", user);
        forEachPage(user, "posted", posts -> posts.forEach(post -> deletePost(post, jobs)));
        forEachPage(user, "commented", comments -> jobs.addAll(eraseComments(comments)));
        jobs.add(tao.erase("user", user));
        return jobs;
    }

    /** Returns whether the edges are gone too, and with them the account's part in other people's counts. */
    public boolean areDone(List<Job> jobs) {
        return jobs.stream().allMatch(job -> tao.job(job.id()).orElseThrow().done());
    }

    private void deletePost(long post, List<Job> jobs) {
        tao.objDelete("post", post);
        forEachPage(post, "has_comment", comments -> jobs.addAll(eraseComments(comments)));
        jobs.add(tao.erase("post", post));
    }

    private List<Job> eraseComments(List<Long> comments) {
        List<WriteOp<Job>> erasures =
                comments.stream().map(comment -> Op.erase("comment", comment)).toList();
        Batch started = tao.batch(erasures);
        return erasures.stream().map(started::get).toList();
    }

    /** A client reads its own writes, so after deleting the owner it sees all that was ever added on that shard. */
    private void forEachPage(long owner, String list, Consumer<List<Long>> action) {
        tao.pages(Op.assocRange(owner, list, Range.newest(PAGE_EDGES)))
                .forEach(page ->
                        action.accept(page.items().stream().map(Assoc::id2).toList()));
    }
}
