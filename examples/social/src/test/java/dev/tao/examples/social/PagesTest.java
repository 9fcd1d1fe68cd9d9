package dev.tao.examples.social;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Page;
import dev.tao.schema.Fields;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PagesTest extends SocialFixture {
    @Test
    void aProfileHasCountsPostsAndTheViewersStanding() {
        follows.follow(bob, ada);
        long post = post(ada, "hello");

        assertThat(pages.profile(bob, ada, null))
                .contains(new Pages.Profile(
                        new User(ada, "Ada", false),
                        Standing.FOLLOWING,
                        1,
                        0,
                        1,
                        new Page<>(List.of(new Text(post, ada, "hello")), null)));
        assertThat(pages.profile(cleo, ada, null).orElseThrow().standing()).isEqualTo(Standing.STRANGER);
        assertThat(pages.profile(bob, 404, null)).isEmpty();
    }

    @Test
    void aPostPageHasCountsMyLikeAndPagesOfComments() {
        long post = post(ada, "hello");
        posts.like(bob, post);
        posts.like(bob, post);
        posts.like(cleo, post);
        posts.unlike(cleo, post);
        List<String> texts = IntStream.rangeClosed(0, Pages.PAGE_SIZE)
                .mapToObj(i -> "comment " + i)
                .toList();
        texts.forEach(text -> comment(bob, post, text));

        Pages.PostPage first = pages.post(bob, post, null).orElseThrow();
        Pages.PostPage second = pages.post(cleo, post, first.comments().next()).orElseThrow();

        assertThat(first.post())
                .isEqualTo(new Pages.PostCard(post, new User(ada, "Ada", false), "hello", 1, true, texts.size()));
        assertThat(first.comments()).extracting(Pages.Comment::text).isEqualTo(texts.subList(0, Pages.PAGE_SIZE));
        assertThat(second.post().liked()).isFalse();
        assertThat(second.comments())
                .isEqualTo(new Page<>(List.of(new Pages.Comment(new User(bob, "Bob", false), "comment 20")), null));
    }

    @Test
    void theHomeFeedMergesThoseIFollowNewestFirst() {
        long dan = accounts.signUp("Dan", false, "dan");
        follows.follow(dan, ada);
        follows.follow(dan, bob);
        post(cleo, "not followed");
        List<Long> newestFirst = new ArrayList<>();
        for (int time = 0; time < 25; time++) {
            long author = time % 3 == 0 ? ada : bob;
            long post = post(author, "post " + time);
            // Two posts could otherwise share a millisecond.
            tao.assocAdd(author, "posted", post, time, Fields.NONE);
            newestFirst.add(0, post);
        }
        posts.like(dan, newestFirst.get(1));

        Page<Pages.PostCard> first = pages.home(dan, null);
        Page<Pages.PostCard> second = pages.home(dan, first.next());

        assertThat(first).extracting(Pages.PostCard::id).isEqualTo(newestFirst.subList(0, 20));
        assertThat(first)
                .filteredOn(Pages.PostCard::liked)
                .containsExactly(
                        new Pages.PostCard(newestFirst.get(1), new User(bob, "Bob", false), "post 23", 1, true, 0));
        assertThat(second).extracting(Pages.PostCard::id).isEqualTo(newestFirst.subList(20, 25));
        assertThat(second.next()).isNull();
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
        long post = post(ada, "hello");
        long comment = comment(bob, post, "hi");

        assertThat(accounts.signUp("Ada", false, "ada")).isEqualTo(ada);
        assertThat(post(ada, "hello")).isEqualTo(post);
        assertThat(comment(bob, post, "hi")).isEqualTo(comment);
        assertThat(pages.profile(bob, ada, null).orElseThrow().postCount()).isOne();
        assertThat(pages.post(bob, post, null).orElseThrow().post().comments()).isOne();
    }
}
