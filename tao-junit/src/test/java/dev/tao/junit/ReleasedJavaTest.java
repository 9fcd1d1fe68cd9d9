package dev.tao.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import dev.tao.client.Assoc;
import dev.tao.client.Batch;
import dev.tao.client.ChangeFeed;
import dev.tao.client.Expanded;
import dev.tao.client.GraphChange;
import dev.tao.client.Job;
import dev.tao.client.Op;
import dev.tao.client.Page;
import dev.tao.client.Range;
import dev.tao.client.ReadOp;
import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.client.Ticket;
import dev.tao.client.WriteOp;
import dev.tao.client.access.Access;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.TaoException;
import dev.tao.schema.write.Inverse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Uses every Java name in the README, the docs and the examples of 6bc0cc1, as a program written for that release does.
 * A change that stops this from compiling breaks such programs, so never edit it to follow one.
 */
@TaoTest(schema = ReleasedJavaTest.SCHEMA, graph = TaoTest.Graph.PER_TEST)
class ReleasedJavaTest {
    static final String SCHEMA = """
        objects:
          user:
            fields: {name: string, karma: int, height: float, private: bool, avatar: bytes, mentor: id}
          post:
            fields: {text: string}
        associations:
          follows: {from: user, to: user, inverse: followed_by}
          friend: {from: user, to: user, inverse: friend}
          blocks: {from: user, to: user, inverse: blocked_by}
          posted: {from: user, to: post, inverse: posted_by}
        """;

    private static final Fields ADA = Fields.of("name", "Ada");
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    /** Only has to compile. */
    @TaoTest(schemaResource = "/social.yaml", schemaFile = "social.yaml", graph = TaoTest.Graph.PER_CLASS)
    abstract static class OtherSettings {}

    @Test
    void connecting(@TempDir Path folder) throws IOException {
        Path schema = Files.writeString(folder.resolve("schema.yaml"), SCHEMA);
        try (EmbeddedTao server = EmbeddedTao.start(SchemaFile.read(schema));
                Tao plain = Tao.connect(server.address(), server.address());
                Tao patient = Tao.connect(List.of(server.address()), PATIENCE);
                Tao guarded = Tao.connect(Access.NONE, server.address(), server.address())) {
            server.client().objPut("user", 7, ADA);
            assertThat(List.of(plain, patient, guarded))
                    .allMatch(tao -> tao.call(Op.objGet("user", 7).latest()).isPresent());
            assertThat(server.httpUrl()).startsWith("http://");
            assertThat(plain.schema().assocTypes()).anyMatch(type -> type.name().equals("follows"));
        }
        Path token = Files.writeString(folder.resolve("app.token"), "secret\n");
        assertThat(List.of(
                        Access.NONE.withTokenFile(token).withTlsCa(folder.resolve("tao.crt")),
                        Access.NONE.withToken("secret").withTls()))
                .allMatch(access -> access.token().equals("secret") && access.usesTls());
    }

    @Test
    void objects(Tao tao) {
        TaoObject ada = tao.objAdd("user", ADA);
        TaoObject post = tao.objAdd("post", Fields.of("text", "Hello"), ada.id());
        TaoObject put = tao.objPut("user", 7, Fields.of("height", 1.5, "private", true));
        TaoObject updated = tao.objUpdate("user", 7, Fields.of("avatar", new byte[] {1}, "mentor", ada.id()));
        tao.call(Op.objUpdate("user", 7, Fields.of("karma", 8)).ifVersion(updated.version()));

        Optional<TaoObject> read = tao.objGet("user", ada.id());
        assertThat(read.orElseThrow().fields().getString("name")).isEqualTo("Ada");
        assertThat(tao.objGet(post.id())).contains(post);
        Fields fields = tao.objGet(put.id()).orElseThrow().fields();
        assertThat(fields.getLong("karma")).isEqualTo(8L);
        assertThat(fields.getLong("mentor")).isEqualTo(ada.id());
        assertThat(fields.getDouble("height")).isEqualTo(1.5);
        assertThat(fields.getBoolean("private")).isTrue();
        assertThat(fields.getBytes("avatar")).containsExactly(1);
        assertThat(fields.has("name")).isFalse();
        assertThat(tao.objDelete("user", 7)).isTrue();
    }

    @Test
    void edgesAndQueries(Tao tao) {
        Assoc now = tao.assocAdd(7, "follows", 42);
        Assoc old = tao.assocAdd(7, "follows", 8, 1000, Fields.NONE);
        tao.assocAdd(8, "follows", 42, Fields.NONE);
        TaoObject post = tao.objPut("post", 20, Fields.NONE);
        Assoc posted = tao.assocAdd(8, "posted", 20);

        long count = tao.assocCount(42, "followed_by");
        assertThat(count).isEqualTo(2);
        assertThat(tao.assocGet(7, "follows", 8)).contains(old);
        assertThat(tao.assocGet(7, "follows", List.of(8L, 9L))).containsExactly(old);
        assertThat(tao.assocGet(7, "follows", List.of(8L, 42L), Range.newest(1)))
                .containsExactly(now);
        assertThat(tao.assocRange(7, "follows", 1, 20)).containsExactly(old);
        assertThat(tao.assocRange(7, "follows", Range.oldest(5).high(1000).low(0)))
                .containsExactly(old);
        assertThat(tao.assocTimeRange(7, "follows", 1000, 0, 20)).isEqualTo(new Page<>(List.of(old), null));
        assertThat(tao.feed(7, "follows", "posted", Range.newest(20)).items()).containsExactly(posted);

        List<Assoc> paged = new ArrayList<>();
        String next = null;
        do {
            Page<Assoc> page = tao.assocRange(7, "follows", Range.newest(1).after(next));
            page.forEach(paged::add);
            next = page.next();
        } while (next != null);
        assertThat(paged).containsExactly(now, old);

        Page<Expanded> home = tao.expand(Op.feed(7, "follows", "posted", Range.newest(20)));
        assertThat(home).map(Expanded::object).containsExactly(post);
        assertThat(home).map(Expanded::assoc).containsExactly(posted);
        Page<Long> mutual = tao.intersect(7, "follows", 42, "followed_by", 20, null);
        assertThat(mutual).containsExactly(8L);

        Assoc friend = tao.assocChangeType(7, "follows", 8, "friend");
        assertThat(friend.id1() + " " + friend.atype() + " " + friend.id2()).isEqualTo("7 friend 8");
        assertThat(tao.assocDelete(7, "friend", 8)).isTrue();
    }

    @Test
    void eachOperationsTwin(Tao tao) {
        CompletableFuture<TaoObject> added = tao.objAddAsync("user", ADA);
        long id = added.join().id();
        assertThat(tao.objAddAsync("post", Fields.NONE, id).join().id()).isNotEqualTo(id);
        assertThat(tao.objPutAsync("user", 7, Fields.NONE).join().id()).isEqualTo(7);
        TaoObject ada = tao.objUpdateAsync("user", 7, ADA).join();
        assertThat(tao.objGetAsync("user", 7).join()).contains(ada);
        assertThat(tao.objGetAsync(7).join()).contains(ada);

        Assoc edge = tao.assocAddAsync(8, "follows", 7, 1000, Fields.NONE).join();
        Assoc posted = tao.assocAddAsync(7, "posted", 20).join();
        assertThat(tao.assocAddAsync(8, "blocks", 7, Fields.NONE).join().id2()).isEqualTo(7);
        assertThat(tao.assocGetAsync(8, "follows", 7).join()).contains(edge);
        assertThat(tao.assocCountAsync(8, "follows").join()).isEqualTo(1);
        List<CompletableFuture<Page<Assoc>>> pages = List.of(
                tao.assocGetAsync(8, "follows", List.of(7L)),
                tao.assocGetAsync(8, "follows", List.of(7L), Range.newest(1)),
                tao.assocRangeAsync(8, "follows", 0, 1),
                tao.assocRangeAsync(8, "follows", Range.newest(1)),
                tao.assocTimeRangeAsync(8, "follows", 1000, 0, 1));
        assertThat(pages).allSatisfy(page -> assertThat(page.join()).containsExactly(edge));
        assertThat(tao.feedAsync(8, "follows", "posted", Range.newest(1)).join())
                .containsExactly(posted);
        assertThat(tao.intersectAsync(8, "follows", 8, "blocks", 1, null).join())
                .containsExactly(7L);
        assertThat(tao.expandAsync(Op.assocRange(8, "follows", Range.newest(1))).join())
                .map(Expanded::object)
                .containsExactly(ada);

        assertThat(tao.assocChangeTypeAsync(8, "follows", 7, "friend").join().atype())
                .isEqualTo("friend");
        assertThat(tao.assocDeleteAsync(8, "friend", 7).join()).isTrue();
        WriteOp<Boolean> exists = Op.requireObject("user", 7);
        assertThat(tao.transactionAsync(exists).join().get(exists)).isTrue();
        assertThat(tao.objDeleteAsync("user", 7).join()).isTrue();
        assertThat(tao.jobAsync(tao.eraseAsync("user", id).join().id()).join()).isPresent();
    }

    @Test
    void batchesAndTransactions(Tao tao) {
        WriteOp<TaoObject> signUp = Op.objAdd("user", ADA).requestId("signup-1815");
        assertThat(tao.call(signUp)).isEqualTo(tao.call(signUp));

        WriteOp<Assoc> follow = Op.assocAdd(42, "followed_by", 7, Fields.NONE);
        Batch done = tao.transaction(Op.requireAssoc(42, "blocks", 7).ifExists(false), follow);
        long version = done.get(follow).version();

        Op<Long> followers = Op.assocCount(42, "followed_by");
        Op<Optional<Assoc>> mine = Op.assocGet(7, "follows", 42);
        ReadOp<Page<Expanded>> expanded = Op.expand(Op.assocRange(7, "follows", Range.oldest(5)));
        Op<Long> mistaken = Op.assocCount(7, "no_such_type");
        Batch page = tao.batch(List.of(followers, mine, expanded, mistaken));
        long total = page.get(followers);
        assertThat(total).isEqualTo(1);
        assertThat(page.get(mine).orElseThrow().version()).isEqualTo(version);
        assertThat(page.get(expanded)).hasSize(1);
        assertThatExceptionOfType(TaoException.class).isThrownBy(() -> page.get(mistaken));

        List<WriteOp<?>> steps = List.of(
                Op.objPut("user", 42, ADA),
                Op.objAdd("post", Fields.NONE, 42),
                Op.assocChangeType(42, "followed_by", 7, "friend"),
                Op.assocDelete(42, "blocks", 7));
        tao.call(Op.transaction(steps).requestId("accept-42-7"));
        assertThat(tao.assocCount(42, "friend")).isEqualTo(1);
    }

    @Test
    void ticketsAndFreshness(Tao tao) {
        Result<Assoc> written =
                tao.submit(Op.assocAdd(7, "follows", 42, Fields.NONE)).join();
        assertThat(written.created()).isTrue();
        assertThat(written.inverse()).isEqualTo(Inverse.DONE);
        Ticket ticket = Ticket.parse(written.ticket().toString());
        assertThat(ticket.stampOn(7)).isEqualTo(written.stamp());
        tao.adopt(ticket);
        assertThat(tao.ticket().stampOn(7)).isEqualTo(written.stamp());

        ReadOp<Long> count = Op.assocCount(42, "followed_by");
        for (ReadOp<Long> read : List.of(count.ticket(ticket), count.latest(), count.maxStaleness(PATIENCE))) {
            Result<Long> result = tao.submit(read).join();
            assertThat(result.value()).isEqualTo(1);
            assertThat(result.staleMs()).isBetween(0L, PATIENCE.toMillis());
        }
    }

    @Test
    void changesAndErasure(Tao tao) {
        String start = tao.changes(ChangeFeed.NOW).cursor();
        tao.objPut("user", 7, ADA);
        tao.assocAdd(7, "friend", 7);
        tao.assocDelete(7, "friend", 7);

        ChangeFeed feed = tao.changes(start, Duration.ZERO);
        List<String> seen = new ArrayList<>();
        while (feed.hasNext()) {
            GraphChange change = feed.next();
            assertThat(change.origin().shard()).isEqualTo(7);
            assertThat(change.origin().stamp()).isPositive();
            if (change instanceof GraphChange.ObjPut put) {
                seen.add("put " + put.object().id());
            } else if (change instanceof GraphChange.AssocAdd add) {
                seen.add("add " + add.assoc().atype());
            } else if (change instanceof GraphChange.AssocDelete delete) {
                seen.add("delete " + delete.id1() + " " + delete.atype() + " " + delete.id2());
            }
        }
        assertThat(seen).containsExactly("put 7", "add friend", "delete 7 friend 7");
        assertThat(tao.call(Op.changes(start, 10, Duration.ZERO)).changes()).hasSize(3);
        assertThat(tao.changes(null)).hasNext();

        for (Job job : List.of(tao.erase("user", 7), tao.call(Op.erase("user", 8)))) {
            await().atMost(PATIENCE).until(() -> tao.job(job.id()).orElseThrow().done());
        }
        assertThat(tao.objGet("user", 7)).isEmpty();
    }

    @Test
    void failures(Tao tao) {
        assertThatExceptionOfType(TaoException.class)
                .isThrownBy(() -> tao.objUpdate("user", 7, ADA))
                .matches(failure -> failure.code() == ErrorCode.NOT_FOUND);
        assertThatExceptionOfType(TaoException.class)
                .isThrownBy(() -> tao.transaction(Op.requireObject("user", 7)))
                .matches(failure -> failure.code() == ErrorCode.CONDITION_FAILED);
        assertThat(TaoException.invalid("a reason")).hasMessage("a reason");
        assertThat(List.of(
                        ErrorCode.OVERLOADED, ErrorCode.UNAVAILABLE, ErrorCode.OUTCOME_UNKNOWN, ErrorCode.UNAUTHORIZED))
                .map(ErrorCode::code)
                .containsExactly("overloaded", "unavailable", "outcome_unknown", "unauthorized");
    }
}
