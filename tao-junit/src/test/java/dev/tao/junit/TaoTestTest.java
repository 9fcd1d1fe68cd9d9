package dev.tao.junit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import dev.tao.client.Assoc;
import dev.tao.client.Op;
import dev.tao.client.Range;
import dev.tao.client.Tao;
import dev.tao.schema.Fields;
import dev.tao.schema.TaoException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/** Runs small test classes as an application's build would, in parallel, and looks at what they got and left. */
class TaoTestTest {
    private static final String SCHEMA = """
            objects:
              user: {fields: {name: string}}
            associations:
              follows: {from: user, to: user}
            """;
    private static final String SAMPLES = "tao.samples";
    private static final Set<EmbeddedTao> SEEN = ConcurrentHashMap.newKeySet();

    @BeforeEach
    void forget() {
        SEEN.clear();
    }

    @Test
    void parallelTestsEachGetAnEmptyGraphAndLeaveNothing() {
        Set<Thread> before = Thread.getAllStackTraces().keySet();

        assertPasses(6, PerTest.class);

        assertThat(SEEN).hasSize(6).allSatisfy(TaoTestTest::assertGone);
        // The JDK keeps a thread of its own for a minute after the SQLite driver has run uname.
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                        .filteredOn(thread -> !before.contains(thread))
                        .extracting(Thread::getName)
                        .allMatch(name -> name.matches("process reaper.*|Cleaner-\\d+|awaitility.*|junit-.*")));
    }

    @Test
    void aClassAndThoseNestedInItCanShareAGraph() {
        assertPasses(4, PerClass.class);
        assertThat(SEEN).singleElement().satisfies(TaoTestTest::assertGone);
    }

    @Test
    void theSchemaMayBeAFileOrAResourceAndBothPortsServe() {
        assertPasses(2, FromFile.class, FromResource.class);
    }

    @Test
    void whatTheSchemaDeclaresIsKept() {
        assertPasses(1, WithIndexes.class);
    }

    @Test
    void aFailedTestIsCleanedUpEvenWhenInterrupted() {
        assertThat(failureOf(Interrupted.class)).hasMessageContaining("gave up");
        assertThat(SEEN).singleElement().satisfies(TaoTestTest::assertGone);
    }

    @Test
    void mistakesNameTheirCause() {
        assertThat(failureOf(NoSchema.class)).hasMessageContaining("NoSchema needs exactly one of");
        assertThat(failureOf(TwoSchemas.class)).hasMessageContaining("TwoSchemas needs exactly one of");
        assertThat(failureOf(MissingFile.class))
                .hasMessageContaining(
                        "there is no file " + Path.of("absent.yaml").toAbsolutePath());
        assertThat(failureOf(MissingResource.class)).hasMessageContaining("there is no resource \"absent.yaml\"");
        assertThat(failureOf(BadSchema.class)).hasMessageContaining("line 1").hasMessageContaining("objcts");
        assertThat(failureOf(TooEarly.class)).hasMessageContaining("graph = PER_CLASS");
    }

    @Test
    void loggingIsLeftToTheApplication() {
        assertThat(System.getProperty("java.class.path")).contains("slf4j-api").doesNotContain("logback");
    }

    private static void assertGone(EmbeddedTao tao) {
        assertThat(tao.folder()).doesNotExist();
        assertThatThrownBy(() -> Tao.connect(tao.address())).isInstanceOf(TaoException.class);
    }

    private static void assertPasses(int tests, Class<?>... samples) {
        TestExecutionSummary summary = run(samples);
        assertThat(summary.getFailures())
                .extracting(TestExecutionSummary.Failure::getException)
                .isEmpty();
        assertThat(summary.getTestsSucceededCount()).isEqualTo(tests);
    }

    private static Throwable failureOf(Class<?> sample) {
        List<TestExecutionSummary.Failure> failures = run(sample).getFailures();
        assertThat(failures).hasSize(1);
        return failures.get(0).getException();
    }

    private static TestExecutionSummary run(Class<?>... samples) {
        var listener = new SummaryGeneratingListener();
        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(Stream.of(samples)
                                        .map(sample -> selectClass(sample))
                                        .toList())
                                .configurationParameters(Map.of(
                                        SAMPLES,
                                        "true",
                                        "junit.jupiter.execution.parallel.enabled",
                                        "true",
                                        "junit.jupiter.execution.parallel.mode.default",
                                        "concurrent",
                                        "junit.jupiter.execution.parallel.config.strategy",
                                        "fixed",
                                        "junit.jupiter.execution.parallel.config.fixed.parallelism",
                                        "4"))
                                .build(),
                        listener);
        return listener.getSummary();
    }

    /** Some samples are meant to fail, so a build that finds them by itself must not run them. */
    static class OnlyFromHere implements ExecutionCondition {
        @Override
        public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
            return context.getConfigurationParameter(SAMPLES).isPresent()
                    ? ConditionEvaluationResult.enabled("run by TaoTestTest")
                    : ConditionEvaluationResult.disabled("a sample for TaoTestTest");
        }
    }

    @ExtendWith(OnlyFromHere.class)
    abstract static class Sample {}

    @TaoTest(schema = SCHEMA)
    static class PerTest extends Sample {
        @BeforeEach
        void seed(EmbeddedTao server) {
            SEEN.add(server);
            server.client().call(Op.assocAdd(1, "follows", 2, Fields.NONE).ifExists(false));
        }

        @ParameterizedTest
        @ValueSource(longs = {3, 4, 5, 6, 7})
        void seesOnlyItsOwnWrites(long id, Tao tao) {
            tao.assocAdd(1, "follows", id);
            assertThat(tao.assocRange(1, "follows", Range.ALL))
                    .extracting(Assoc::id2)
                    .containsExactly(id, 2L);
        }

        @Nested
        class Inner {
            @Test
            void hasItsOwnToo(Tao tao) {
                assertThat(tao.assocCount(1, "follows")).isOne();
            }
        }
    }

    @TaoTest(schema = SCHEMA, graph = TaoTest.Graph.PER_CLASS)
    static class PerClass extends Sample {
        @BeforeAll
        static void seed(Tao tao) {
            tao.assocAdd(1, "follows", 2);
        }

        @AfterAll
        static void isStillUp(Tao tao) {
            assertThat(tao.assocDelete(1, "follows", 2)).isTrue();
        }

        @RepeatedTest(3)
        void seesTheSeed(EmbeddedTao server) {
            SEEN.add(server);
            assertThat(server.client().assocCount(1, "follows")).isOne();
        }

        @Nested
        class Inner {
            @Test
            void seesItToo(EmbeddedTao server) {
                seesTheSeed(server);
            }
        }
    }

    abstract static class UsesBothPorts extends Sample {
        @Test
        void readsOverHttpWhatAnotherClientWrote(EmbeddedTao server) throws IOException {
            try (Tao tao = Tao.connect(server.address())) {
                tao.objPut("book", 7, Fields.of("title", "Emma"));
            }
            try (InputStream reply =
                    URI.create(server.httpUrl() + "/v1/objects/book/7").toURL().openStream()) {
                assertThat(new String(reply.readAllBytes(), UTF_8)).contains("\"title\":\"Emma\"");
            }
        }
    }

    @TaoTest(schemaFile = "src/test/resources/dev/tao/junit/books.yaml")
    static class FromFile extends UsesBothPorts {}

    @TaoTest(schemaResource = "books.yaml")
    static class FromResource extends UsesBothPorts {}

    @TaoTest(schema = """
            objects:
              user: {fields: {name: {type: string, unique: true}}}
            associations:
              rates: {from: user, to: user, inverse: rated_by, fields: {stars: int}, sum: [stars]}
            lists:
              best: {of: user, by: rated_by.stars}
            """)
    static class WithIndexes extends Sample {
        @Test
        void findsSumsAndRanks(Tao tao) {
            tao.transaction(
                    Op.objAdd("user", Fields.of("name", "Ada")),
                    Op.assocAdd(1, "rates", Op.newId(0), Fields.of("stars", 4)));

            long ada = tao.objFind("user", "name", "Ada").orElseThrow().id();
            assertThat(tao.assocTotals(1, "rates").sum("stars")).isEqualTo(4);
            await().pollInSameThread()
                    .untilAsserted(() -> assertThat(tao.assocGet(0, "best", ada).map(Assoc::time))
                            .contains(4L));
        }
    }

    @TaoTest(schema = SCHEMA)
    static class Interrupted extends Sample {
        @Test
        void fails(EmbeddedTao server) {
            SEEN.add(server);
            Thread.currentThread().interrupt();
            throw new IllegalStateException("gave up");
        }
    }

    @TaoTest
    static class NoSchema extends UsesBothPorts {}

    @TaoTest(schema = SCHEMA, schemaResource = "books.yaml")
    static class TwoSchemas extends UsesBothPorts {}

    @TaoTest(schemaFile = "absent.yaml")
    static class MissingFile extends UsesBothPorts {}

    @TaoTest(schemaResource = "absent.yaml")
    static class MissingResource extends UsesBothPorts {}

    @TaoTest(schema = "objcts: {}")
    static class BadSchema extends UsesBothPorts {}

    @TaoTest(schemaResource = "books.yaml")
    static class TooEarly extends UsesBothPorts {
        @BeforeAll
        static void seed(Tao tao) {
            tao.objPut("book", 1, Fields.NONE);
        }
    }
}
