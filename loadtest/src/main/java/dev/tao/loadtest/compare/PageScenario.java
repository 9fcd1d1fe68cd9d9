package dev.tao.loadtest.compare;

import dev.tao.loadtest.compare.hits.HitDriver;
import dev.tao.loadtest.compare.hits.LoadShape;
import dev.tao.loadtest.compare.stores.AggregatorTables;
import dev.tao.loadtest.compare.stores.PlainFrontPages;
import dev.tao.loadtest.compare.stores.RowCounts;
import dev.tao.loadtest.compare.stores.TaoStore;
import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.servers.NodeFlags;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.loadtest.workload.Aggregator;
import dev.tao.schema.Fields;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** A link aggregator's front page for a signed-in user, warm: one GraphQL query beside one SQL statement. */
final class PageScenario {
    static final String SCHEMA = """
            objects:
              user:
                fields: {username: string}
              story:
                fields:
                  title: string
                  author: {type: id, ref: user}
                  hotness: float
            associations:
              voted: {from: user, to: story, inverse: voted_by}
              hid: {from: user, to: story}
            lists:
              hottest: {of: story, by: hotness}
            """;

    private static final int USERS = 4_000;
    private static final int STORIES = 3_000;

    /** MySQL spends more on a page with one connection, and with dozens. */
    private static final int FEW_CONNECTIONS = 4;

    private static final int MORE_CONNECTIONS = 8;

    private static final Duration SETTLING_MAX = Duration.ofSeconds(30);
    private static final Duration WARM_UP_MAX = Duration.ofSeconds(20);
    private static final Duration RUN = Duration.ofSeconds(1);

    private PageScenario() {}

    /** The cluster must have the {@link #SCHEMA}. It gets new nodes, and MySQL's settings are changed, so nothing may be timed on them later. */
    static void run(ScenarioContext context, TaoCluster tao, MysqlServer mysql)
            throws IOException, SQLException, InterruptedException {
        if (!context.wants(Ratio.PAGE_VS_MYSQL)) {
            return;
        }
        var site = new Aggregator(
                context.scale().size(USERS, 40), context.scale().size(STORIES, 40), ScenarioContext.SEED);
        context.environment().unpin();
        tao.start(NodeFlags.DEFAULT);
        context.environment()
                .say(
                        "loading %,d users and %,d stories",
                        site.users().size(), site.stories().size());
        load(tao, site);
        AggregatorTables.create(mysql, site);
        // The hash index takes a fifth off a page. Any vote would empty the query cache, so that stays off.
        mysql.execute("SET GLOBAL innodb_adaptive_hash_index = ON");

        HitDriver driver = HitDriver.frontPages(tao, site);
        driver.readAll(LoadShape.SINGLE);
        Contender ours = Contender.reading("tao_page", tao, driver, LoadShape.SINGLE);
        try (var few = new PlainFrontPages(mysql, site, FEW_CONNECTIONS);
                var more = new PlainFrontPages(mysql, site, MORE_CONNECTIONS)) {
            List<Contender> all = List.of(
                    ours,
                    peer("mysql_page_" + FEW_CONNECTIONS, mysql, few),
                    peer("mysql_page_" + MORE_CONNECTIONS, mysql, more));
            context.rounds().warm(all, WARM_UP_MAX);
            context.environment().pin();
            List<TimedRuns> runs = context.rounds().time(all, RUN);
            context.results().add(Ratio.PAGE_VS_MYSQL, runs.get(0), runs.subList(1, runs.size()));
        }
    }

    /** Through the client, so that tao itself keeps the ranked list, the inverses and the counts. */
    private static void load(TaoCluster cluster, Aggregator site)
            throws SQLException, IOException, InterruptedException {
        try (TaoStore store = WriteScenario.connect(cluster)) {
            store.forEach(site.users().size(), (tao, i) -> {
                Aggregator.User user = site.users().get(i);
                return tao.objPutAsync("user", user.id(), Fields.of("username", user.username()));
            });
            store.forEach(site.stories().size(), (tao, i) -> {
                Aggregator.Story story = site.stories().get(i);
                return tao.objPutAsync(
                        "story",
                        story.id(),
                        Fields.of(
                                "title", story.title(), "author", story.author().id(), "hotness", story.hotness()));
            });
            add(store, "voted", site.votes());
            add(store, "hid", site.hidings());
        }
        new RowCounts(cluster.database(), ScenarioContext.ONE_DATABASE).awaitEmpty(SETTLING_MAX, "tao_outbox");
    }

    private static void add(TaoStore store, String atype, List<Aggregator.Mark> marks) throws InterruptedException {
        store.forEach(
                marks.size(),
                (tao, i) -> tao.assocAddAsync(
                        marks.get(i).user(), atype, marks.get(i).story()));
    }

    private static Contender peer(String name, MysqlServer mysql, PlainFrontPages pages) {
        return new Contender(name, List.of(mysql.process()), Count.of(mysql), pages.latencies(), pages::run);
    }
}
