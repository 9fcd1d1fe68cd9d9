package dev.tao.examples.social;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.tao.client.Assoc;
import dev.tao.client.Job;
import dev.tao.client.Range;
import dev.tao.client.Tao;
import dev.tao.junit.EmbeddedTao;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Phaser;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Counts what each action costs: the client's calls, and the writes that the follower answers, which would show a retry. */
class RequestsTest extends SocialFixture {
    private static final HttpClient HTTP = HttpClient.newHttpClient();
    private static final Pattern WRITES = Pattern.compile(
            "^tao_requests_total\\{op=\"(transaction|erase|(obj|assoc)_(add|put|update|delete))\".*role=\"follower\"");

    private final List<String> calls = new CopyOnWriteArrayList<>();
    private EmbeddedTao server;
    private Tao counted;

    @BeforeEach
    void connect(EmbeddedTao server) {
        this.server = server;
        counted = Tao.builder(server.address())
                .listener(op -> (outcome, failure) -> calls.add(op.name() + " " + outcome))
                .connect();
    }

    @AfterEach
    void disconnect() {
        counted.close();
    }

    @Test
    void signingUpIsOneRequestAndSoIsALookUpByName() {
        long before = writes();
        long dan = new Accounts(counted).signUp("Dan", "dan@example.org", false).user();

        assertThat(new Accounts(counted).find("dan").map(User::id)).contains(dan);
        assertThat(calls).containsExactly("transaction ok", "obj_find ok");
        assertThat(writes() - before).isOne();
    }

    @Test
    void aVoteIsOneRequestAndMovesScoreKarmaAndRanking() {
        Post post = post(ada, "hello");
        Post rival = post(bob, "rival");
        long before = writes();

        assertThat(new Posts(counted).vote(cleo, post, true)).isTrue();

        assertThat(calls).containsExactly("transaction ok");
        assertThat(writes() - before).isOne();
        assertThat(counted.assocTotals(post.id(), "voted_by").sum("vote")).isOne();
        assertThat(user(ada).karma()).isOne();
        assertThat(counted.assocRange(0, "top", Range.newest(10)))
                .extracting(Assoc::id2, Assoc::time)
                .containsExactly(tuple(post.id(), 1L), tuple(rival.id(), 0L));
    }

    @Test
    void thirtyVotersAtOnceMakeThirtyRequestsAndAllSucceed() {
        Post post = post(ada, "hello");
        List<Long> voters =
                IntStream.range(0, 30).mapToObj(i -> signUp("voter" + i, false)).toList();
        var start = new Phaser(voters.size());
        long before = writes();

        List<CompletableFuture<Boolean>> votes = voters.stream()
                .map(voter -> CompletableFuture.supplyAsync(
                        () -> {
                            start.arriveAndAwaitAdvance();
                            return new Posts(counted).vote(voter, post, true);
                        },
                        task -> new Thread(task).start()))
                .toList();

        assertThat(votes).extracting(CompletableFuture::join).containsOnly(true);
        assertThat(calls).hasSize(30).containsOnly("transaction ok");
        assertThat(writes() - before).isEqualTo(30);
        assertThat(counted.assocTotals(post.id(), "voted_by").sum("vote")).isEqualTo(30);
        assertThat(user(ada).karma()).isEqualTo(30);
        // On a busy machine the reply may come before the entry has moved.
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(
                        () -> assertThat(tao.assocGet(0, "top", post.id()).map(Assoc::time))
                                .contains(30L));
    }

    @Test
    void deletingAnAccountWithAllThatItOwnsIsOneRequest() {
        Post post = post(bob, "goes");
        List<Long> owned =
                List.of(bob, post.id(), comment(ada, post, "goes too"), comment(bob, post(ada, "stays"), "by Bob"));
        long before = writes();

        Job deletion = new Accounts(counted).delete(bob);

        assertThat(calls).containsExactly("erase ok");
        assertThat(writes() - before).isOne();
        awaitDone(deletion);
        assertThat(owned).allSatisfy(id -> assertThat(tao.objGet(id)).isEmpty());
    }

    /** The writes that the follower has answered so far, whatever their outcome. */
    private long writes() {
        HttpRequest metrics = HttpRequest.newBuilder(URI.create(server.httpUrl() + "/metrics"))
                .build();
        return HTTP.sendAsync(metrics, HttpResponse.BodyHandlers.ofString())
                .join()
                .body()
                .lines()
                .filter(WRITES.asPredicate())
                .mapToLong(line -> Math.round(Double.parseDouble(line.substring(line.lastIndexOf(' ')))))
                .sum();
    }
}
