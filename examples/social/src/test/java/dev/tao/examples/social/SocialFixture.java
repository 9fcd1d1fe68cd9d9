package dev.tao.examples.social;

import static org.awaitility.Awaitility.await;

import dev.tao.client.Job;
import dev.tao.client.Page;
import dev.tao.client.Tao;
import dev.tao.junit.TaoTest;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test an empty graph with three users, of whom Cleo is private. */
@TaoTest(schemaResource = "/social.yaml")
abstract class SocialFixture {
    Tao tao;
    Accounts accounts;
    Follows follows;
    Posts posts;
    Pages pages;
    long ada;
    long bob;
    long cleo;

    @BeforeEach
    void start(Tao tao) {
        this.tao = tao;
        accounts = new Accounts(tao);
        follows = new Follows(tao);
        posts = new Posts(tao);
        pages = new Pages(tao);
        ada = signUp("Ada", false);
        bob = signUp("Bob", false);
        cleo = signUp("Cleo", true);
    }

    long signUp(String name, boolean isPrivate) {
        return accounts.signUp(name, name + "@example.org", isPrivate).user();
    }

    User user(long id) {
        return User.of(tao.objGet("user", id).orElseThrow());
    }

    Post post(long author, String text) {
        return posts.post(user(author), text, text).orElseThrow();
    }

    long comment(long author, Post post, String text) {
        return posts.comment(author, post, text, text).orElseThrow();
    }

    void awaitDone(Job deletion) {
        await().pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofMinutes(1))
                .until(() -> accounts.isDone(deletion));
    }

    static List<String> texts(Page<Pages.PostCard> cards) {
        return cards.items().stream().map(card -> card.post().text()).toList();
    }

    /** Runs both at once, as nearly as two threads can. */
    static void race(Runnable one, Runnable other) {
        var start = new Phaser(2);
        CompletableFuture<Void> first = CompletableFuture.runAsync(() -> {
            start.arriveAndAwaitAdvance();
            one.run();
        });
        start.arriveAndAwaitAdvance();
        other.run();
        first.join();
    }
}
