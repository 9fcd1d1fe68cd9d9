package dev.tao.examples.social;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Page;
import dev.tao.schema.Fields;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PagesTest extends SocialFixture {
    @Test
    void aProfileHasCountsPostsAndTheViewersStanding() {
        follows.follow(bob, ada);
        Post post = post(ada, "hello");

        assertThat(pages.profile(bob, ada, null))
                .contains(new Pages.Profile(
                        new User(ada, "Ada", false, 0), Standing.FOLLOWING, 1, 0, 1, new Page<>(List.of(post), null)));
        assertThat(pages.profile(cleo, ada, null).orElseThrow().standing()).isEqualTo(Standing.STRANGER);
        assertThat(pages.profile(bob, 404, null)).isEmpty();
    }

    @Test
    void aPostPageHasItsScoreMyVoteAndPagesOfComments() {
        Post post = post(ada, "hello");
        assertThat(posts.vote(bob, post, true)).isTrue();
        assertThat(posts.vote(bob, post, true)).isFalse();
        posts.vote(cleo, post, false);
        race(() -> posts.unvote(cleo, post), () -> posts.unvote(cleo, post));
        List<String> texts = IntStream.rangeClosed(0, Pages.PAGE_SIZE)
                .mapToObj(i -> "comment " + i)
                .toList();
        texts.forEach(text -> comment(bob, post, text));

        Pages.PostPage first = pages.post(bob, post.id(), null).orElseThrow();
        Pages.PostPage second =
                pages.post(cleo, post.id(), first.comments().next()).orElseThrow();

        assertThat(first.card())
                .isEqualTo(new Pages.PostCard(post, new User(ada, "Ada", false, 1), 1, 1, texts.size()));
        assertThat(first.comments()).extracting(Pages.Comment::text).isEqualTo(texts.subList(0, Pages.PAGE_SIZE));
        assertThat(second.card().myVote()).isZero();
        assertThat(second.comments()).isEqualTo(new Page<>(List.of(new Pages.Comment(user(bob), "comment 20")), null));
    }

    @Test
    void theHomeFeedMergesThoseIFollowNewestFirst() {
        long dan = signUp("Dan", false);
        follows.follow(dan, ada);
        follows.follow(dan, bob);
        post(cleo, "not followed");
        List<Post> newestFirst = new ArrayList<>();
        for (int time = 0; time < 25; time++) {
            Post post = post(time % 3 == 0 ? ada : bob, "post " + time);
            // Two posts could otherwise share a millisecond.
            tao.objUpdate("post", post.id(), Fields.of("created", Instant.ofEpochMilli(time)));
            newestFirst.add(0, post);
        }
        posts.vote(dan, newestFirst.get(1), true);

        Page<Pages.PostCard> first = pages.home(dan, null);
        Page<Pages.PostCard> second = pages.home(dan, first.next());

        assertThat(first).extracting(Pages.PostCard::post).isEqualTo(newestFirst.subList(0, 20));
        assertThat(first)
                .filteredOn(card -> card.myVote() != 0)
                .containsExactly(new Pages.PostCard(newestFirst.get(1), user(bob), 1, 1, 0));
        assertThat(second).extracting(Pages.PostCard::post).isEqualTo(newestFirst.subList(20, 25));
        assertThat(second.next()).isNull();
    }

    @Test
    void theTopPostsArePublicAndInOrderOfScore() {
        posts.vote(bob, post(ada, "good"), true);
        posts.vote(bob, post(ada, "bad"), false);
        post(bob, "unread");
        posts.vote(cleo, post(cleo, "private"), true);

        assertThat(texts(pages.top(bob, null))).containsExactly("good", "unread", "bad");
    }

    @Test
    void mutualFollowersFollowBoth() {
        follows.follow(cleo, ada);
        follows.follow(cleo, bob);
        follows.follow(bob, ada);
        follows.follow(ada, bob);

        assertThat(pages.mutualFollowers(ada, bob, null)).extracting(User::name).containsExactly("Cleo");
    }

    @Test
    void aFormSentTwiceTakesEffectOnce() {
        Post post = post(ada, "hello");
        long comment = comment(bob, post, "hi");

        assertThat(post(ada, "hello")).isEqualTo(post);
        assertThat(comment(bob, post, "hi")).isEqualTo(comment);
        assertThat(pages.profile(bob, ada, null).orElseThrow().postCount()).isOne();
        assertThat(pages.post(bob, post.id(), null).orElseThrow().card().comments())
                .isOne();
    }
}
