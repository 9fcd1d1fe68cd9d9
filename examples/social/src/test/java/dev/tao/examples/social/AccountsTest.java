package dev.tao.examples.social;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.tao.client.Assoc;
import dev.tao.client.GraphChange;
import dev.tao.client.Range;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.TaoException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AccountsTest extends SocialFixture {
    @Test
    void aNameOrAnAddressThatIsTakenIsRefusedInAnyCase() {
        assertThatExceptionOfType(TaoException.class)
                .isThrownBy(() -> accounts.signUp("ADA", "dan@example.org", false))
                .extracting(TaoException::code, TaoException::field)
                .containsExactly(ErrorCode.NOT_UNIQUE, Optional.of("name"));
        assertThatExceptionOfType(TaoException.class)
                .isThrownBy(() -> accounts.signUp("Dan", "ada@example.org", false))
                .extracting(TaoException::code, TaoException::field)
                .containsExactly(ErrorCode.NOT_UNIQUE, Optional.of("email"));

        // Neither refusal kept the half that was free.
        long dan = accounts.signUp("Dan", "dan@example.org", false).user();
        assertThat(accounts.find("dAN")).contains(new User(dan, "Dan", false, 0));
    }

    @Test
    void aSessionIsFoundByItsTokenUntilItExpires() {
        Accounts.Session session = accounts.signIn("ada@example.org").orElseThrow();
        assertThat(accounts.session(session.token()).map(Accounts.Session::user))
                .contains(ada);
        assertThat(accounts.signIn("nobody@example.org")).isEmpty();

        long id = tao.objFind("session", "token", session.token()).orElseThrow().id();
        tao.objUpdate("session", id, Fields.of("until", Instant.now()));

        await().atMost(Duration.ofMinutes(1))
                .until(() -> accounts.session(session.token()).isEmpty());
    }

    @Test
    void deletingAnAccountTakesAllThatItOwnsAndNothingElse() {
        Post adas = post(ada, "stays");
        Post bobs = post(bob, "goes");
        comment(cleo, adas, "stays too");
        List<Long> gone = List.of(bob, bobs.id(), comment(bob, adas, "by Bob"), comment(ada, bobs, "on Bob's post"));
        String token = accounts.signIn("bob@example.org").orElseThrow().token();
        follows.follow(bob, ada);
        follows.follow(ada, bob);
        follows.follow(bob, cleo);
        posts.vote(bob, adas, true);
        posts.vote(ada, bobs, true);
        User before = user(bob);

        awaitDone(accounts.delete(bob));

        assertThat(gone).allSatisfy(id -> assertThat(tao.objGet(id)).isEmpty());
        assertThat(accounts.session(token)).isEmpty();
        assertThat(edges()).isEmpty();
        assertThat(tao.assocRange(0, "top", Range.newest(10)))
                .extracting(Assoc::id2, Assoc::time)
                .containsExactly(tuple(adas.id(), 0L));
        Pages.PostPage page = pages.post(ada, adas.id(), null).orElseThrow();
        assertThat(page.card()).isEqualTo(new Pages.PostCard(adas, new User(ada, "Ada", false, 1), 0, 0, 1));
        assertThat(page.comments()).extracting(Pages.Comment::text).containsExactly("stays too");
        assertThat(follows.follow(ada, bob)).isEqualTo(Standing.STRANGER);
        assertThat(follows.follow(bob, ada)).isEqualTo(Standing.STRANGER);
        assertThat(posts.post(before, "too late", "key")).isEmpty();
        assertThat(signUp("Bob", false)).isNotEqualTo(bob);
    }

    @Test
    void whatRacesWithTheDeletionDoesNotSurviveIt() {
        User author = user(bob);
        List<Post> adas =
                IntStream.range(0, 5).mapToObj(i -> post(ada, "post " + i)).toList();
        List<Long> written = new ArrayList<>(List.of(post(bob, "first").id()));
        race(
                () -> adas.forEach(post -> {
                    posts.vote(bob, post, true);
                    posts.comment(bob, post, "comment", post.text()).ifPresent(written::add);
                    posts.post(author, "post", post.text()).map(Post::id).ifPresent(written::add);
                }),
                () -> awaitDone(accounts.delete(bob)));

        assertThat(written).allSatisfy(id -> assertThat(tao.objGet(id)).isEmpty());
        assertThat(edges()).isEmpty();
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
