package dev.tao.examples.social;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.junit.EmbeddedTao;
import dev.tao.schema.Fields;
import org.junit.jupiter.api.Test;

class FollowsTest extends SocialFixture {
    @Test
    void aPrivateAccountIsClosedUntilItApproves() {
        Post post = post(cleo, "secret");

        assertThat(follows.follow(bob, cleo)).isEqualTo(Standing.REQUESTED);
        assertThat(pages.followRequests(cleo, null)).extracting(User::name).containsExactly("Bob");
        assertThat(pages.profile(bob, cleo, null).orElseThrow().posts()).isEmpty();
        assertThat(pages.post(bob, post.id(), null)).isEmpty();
        assertThat(pages.home(bob, null)).isEmpty();
        assertThat(posts.vote(bob, post, true)).isFalse();
        assertThat(posts.vote(cleo, post, true)).isTrue();

        follows.approve(cleo, bob);
        follows.approve(cleo, bob);

        assertThat(follows.follow(bob, cleo)).isEqualTo(Standing.FOLLOWING);
        assertThat(pages.followRequests(cleo, null)).isEmpty();
        assertThat(texts(pages.home(bob, null))).containsExactly("secret");
        assertThat(posts.vote(bob, post, true)).isTrue();
    }

    @Test
    void aWithdrawnRequestCannotBeApproved() {
        follows.follow(bob, cleo);
        follows.unfollow(bob, cleo);
        follows.approve(cleo, bob);

        assertThat(pages.profile(bob, cleo, null).orElseThrow().standing()).isEqualTo(Standing.STRANGER);
    }

    @Test
    void aBlockEndsBothFollowsAndShutsTheBlockedUserOut() {
        Post post = post(ada, "hello");
        follows.follow(bob, ada);
        follows.follow(ada, bob);

        follows.block(ada, bob);

        assertThat(follows.follow(bob, ada)).isEqualTo(Standing.BLOCKED);
        assertThat(tao.assocCount(ada, "follows") + tao.assocCount(bob, "follows"))
                .isZero();
        assertThat(pages.profile(bob, ada, null)).isEmpty();
        assertThat(pages.top(bob, null)).isEmpty();
        assertThat(pages.post(bob, post.id(), null)).isEmpty();
        assertThat(posts.vote(bob, post, true)).isFalse();
        assertThat(posts.comment(bob, post, "let me in", "key")).isEmpty();
        assertThat(tao.assocCount(post.id(), "comments")).isZero();

        follows.unblock(ada, bob);
        assertThat(follows.follow(bob, ada)).isEqualTo(Standing.FOLLOWING);
    }

    @Test
    void aFollowOrApprovalThatRacesWithABlockNeverSurvivesIt(EmbeddedTao server) {
        try (Tao otherServer = Tao.connect(server.address())) {
            var elsewhere = new Follows(otherServer);
            for (long fan = 1; fan <= 40; fan++) {
                long id = tao.objPut("user", fan, Fields.NONE).id();
                race(() -> elsewhere.follow(id, ada), () -> follows.block(ada, id));
                race(
                        () -> {
                            elsewhere.follow(id, cleo);
                            elsewhere.approve(cleo, id);
                        },
                        () -> follows.block(cleo, id));

                assertThat(tao.call(Op.assocCount(id, "follows").latest())).isZero();
                assertThat(tao.call(Op.assocCount(id, "requested").latest())).isZero();
            }
        }
        assertThat(tao.assocCount(ada, "followed_by") + tao.assocCount(cleo, "followed_by"))
                .isZero();
    }
}
