package dev.tao.examples.social;

import dev.tao.client.Tao;
import dev.tao.junit.TaoTest;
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
    void signUp(Tao tao) {
        this.tao = tao;
        accounts = new Accounts(tao);
        follows = new Follows(tao);
        posts = new Posts(tao);
        pages = new Pages(tao);
        ada = accounts.signUp("Ada", false, "ada");
        bob = accounts.signUp("Bob", false, "bob");
        cleo = accounts.signUp("Cleo", true, "cleo");
    }

    long post(long author, String text) {
        return posts.post(author, text, text).orElseThrow();
    }

    long comment(long author, long post, String text) {
        return posts.comment(author, post, text, text).orElseThrow();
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
