package dev.tao.sql.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tao.protocol.shard.EdgeKey;
import dev.tao.sql.OpenedStores;
import dev.tao.sql.ShardCopier;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.ShardCopierContract;
import dev.tao.sql.testing.StoreContract;
import dev.tao.sql.testing.TestCommit;
import dev.tao.sql.testing.TestDatabases;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Engine.class)
class JdbcShardCopierTest extends ShardCopierContract {
    @Parameter
    Engine engine;

    private TestDatabases databases;
    private OpenedStores opened;

    @Override
    protected List<Store> openStores() {
        databases = TestDatabases.create(engine, 2);
        JdbcDatabases.init(databases.urls(), StoreContract.SCHEMA, OptionalInt.of(StoreContract.SHARDS));
        opened = JdbcDatabases.open(databases.urls());
        return opened.stores();
    }

    @AfterEach
    void close() {
        opened.close();
        databases.close();
    }

    @Test
    void aWriteThatIsUncommittedAtTheCutoverHoldsUpTheSealAndArrives() {
        var edge = new EdgeKey(SHARD, 4, 2);
        begin();
        pass(ShardCopier.Part.ROWS, () -> {});
        try (OpenedStores mover = JdbcDatabases.open(databases.urls())) {
            var seal = new AtomicReference<CompletableFuture<ShardRow>>();
            from.transact(Set.of(SHARD), false, tx -> {
                        new TestCommit()
                                .put(edge, StoreContract.row(1, 1))
                                .count(edge.list(), 1)
                                .writeTo(tx);
                        seal.set(sealing(mover.catalog()));
                        await().during(Duration.ofMillis(300))
                                .until(() -> !seal.get().isDone());
                        return true;
                    })
                    .join();
            assertThat(seal.get().join().position()).isNotEqualTo(copy.position());
        }
        pass(ShardCopier.Part.OUTBOX, () -> {});
        activate();

        assertThat(to.inspector().rows(List.of(edge), Long.MAX_VALUE).join()).containsOnlyKeys(edge);
        assertThat(to.inspector().counts(List.of(edge.list())).join()).containsEntry(edge.list(), 1L);
    }
}
