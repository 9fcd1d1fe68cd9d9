package dev.tao.examples.social;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tao.client.GraphChange;
import dev.tao.client.Job;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AccountsTest extends SocialFixture {
    @Test
    void deletingAnAccountTakesAllThatItOwnsAndNothingElse() {
        long adas = post(ada, "stays");
        long bobs = post(bob, "goes");
        long kept = comment(cleo, adas, "stays too");
        List<Long> gone = List.of(bob, bobs, comment(bob, adas, "by Bob"), comment(ada, bobs, "on Bob's post"));
        follows.follow(bob, ada);
        follows.follow(ada, bob);
        follows.follow(bob, cleo);
        posts.like(bob, adas);
        posts.like(ada, bobs);

        delete(bob);

        assertThat(gone).allSatisfy(id -> assertThat(tao.objGet(id)).isEmpty());
        assertThat(edges())
                .containsExactlyInAnyOrder(
                        ada + " posted " + adas, adas + " posted_by " + ada,
                        cleo + " commented " + kept, kept + " commented_by " + cleo,
                        adas + " has_comment " + kept, kept + " comment_on " + adas);
        assertThat(pages.post(ada, adas, null).orElseThrow().comments())
                .extracting(Pages.Comment::text)
                .containsExactly("stays too");
        assertThat(follows.follow(ada, bob)).isEqualTo(Standing.STRANGER);
        assertThat(posts.post(bob, "too late", "key")).isEmpty();
    }

    @Test
    void aDeletionThatStoppedHalfWayIsFinishedByTheNext() {
        long post = post(bob, "goes");
        long comment = comment(ada, post, "goes too");
        tao.objDelete("user", bob);
        tao.objDelete("post", post);

        delete(bob);

        assertThat(tao.objGet(comment)).isEmpty();
        assertThat(edges()).isEmpty();
    }

    @Test
    void aPostThatRacesWithTheDeletionDoesNotSurviveIt() {
        List<Long> written = new ArrayList<>(List.of(post(bob, "first")));
        race(
                () -> IntStream.range(0, 10)
                        .forEach(i -> posts.post(bob, "post", "key " + i).ifPresent(written::add)),
                () -> delete(bob));

        assertThat(written).allSatisfy(id -> assertThat(tao.objGet(id)).isEmpty());
        assertThat(edges()).isEmpty();
    }

    private void delete(long user) {
        List<Job> jobs = accounts.delete(user);
        await().atMost(Duration.ofMinutes(1)).until(() -> accounts.areDone(jobs));
    }

    /** Every edge in the graph, by replaying the change feed. */
    private Set<String> edges() {
        Set<String> edges = new HashSet<>();
        tao.changes(null).forEachRemaining(change -> {
            if (change instanceof GraphChange.AssocAdd add) {
                edges.add(add.assoc().id1() + " " + add.assoc().atype() + " "
                        + add.assoc().id2());
            } else if (change instanceof GraphChange.AssocDelete delete) {
                edges.remove(delete.id1() + " " + delete.atype() + " " + delete.id2());
            }
        });
        return edges;
    }
}
