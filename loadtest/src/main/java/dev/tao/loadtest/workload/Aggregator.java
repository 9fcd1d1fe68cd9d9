package dev.tao.loadtest.workload;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A link aggregator's users, stories, votes and hidden stories, made from a seed, and the front page that each user should see. */
public final class Aggregator {
    public static final int PAGE_STORIES = 25;

    /** So many of the hottest stories are on a front page or near it, and draw most of the votes. */
    private static final int HOT_STORIES = 60;

    private static final double HOT_VOTER_SHARE_MIN = 0.005;
    private static final double HOT_VOTER_SHARE_MAX = 0.35;
    private static final int OTHER_VOTES_MAX = 12;
    private static final int HIDDEN_MAX = 40;
    private static final double HIDDEN_HOT_SHARE = 0.25;

    private static final List<String> WORDS = List.of(
            ("a the of in why how we our new fast small open faster without database compiler kernel protocol release notes"
                            + " building debugging understanding memory network language history design files search café")
                    .split(" "));

    private final List<User> users = new ArrayList<>();

    /** Hottest first. */
    private final List<Story> stories = new ArrayList<>();

    /** By user, the ranks of the stories. */
    private final List<BitSet> voted;

    private final List<BitSet> hidden;

    public record User(long id, String username) {}

    public record Story(long id, String title, User author, double hotness, int votes) {}

    /** A user's vote for a story, or hiding of it. */
    public record Mark(long user, long story) {}

    /** One story as a signed-in user sees it. */
    public record Row(long id, String title, String author, long votes, boolean voted) {}

    public Aggregator(int userCount, int storyCount, long seed) {
        var random = new Random(seed);
        for (int id = 1; id <= userCount; id++) {
            users.add(new User(id, word(random) + "_" + id));
        }
        voted = Stream.generate(BitSet::new).limit(userCount).toList();
        hidden = Stream.generate(BitSet::new).limit(userCount).toList();
        List<Integer> ids = new ArrayList<>(IntStream.rangeClosed(userCount + 1, userCount + storyCount)
                .boxed()
                .toList());
        Collections.shuffle(ids, random);
        for (int rank = 0; rank < storyCount; rank++) {
            double wanted = rank < HOT_STORIES
                    ? userCount * logUniform(random, HOT_VOTER_SHARE_MIN, HOT_VOTER_SHARE_MAX)
                    : logUniform(random, 1, OTHER_VOTES_MAX);
            int votes = (int) Math.min(userCount, wanted);
            for (int voter : random.ints(0, userCount).distinct().limit(votes).toArray()) {
                voted.get(voter).set(rank);
            }
            String title = Stream.generate(() -> word(random))
                    .limit(random.nextInt(4, 12))
                    .collect(Collectors.joining(" "));
            stories.add(new Story(ids.get(rank), title, users.get(random.nextInt(userCount)), 1e3 / (rank + 1), votes));
        }
        for (BitSet ranks : hidden) {
            int count = random.nextBoolean() ? 0 : (int) logUniform(random, 1, HIDDEN_MAX);
            for (int i = 0; i < count; i++) {
                boolean hot = random.nextDouble() < HIDDEN_HOT_SHARE;
                ranks.set(random.nextInt(hot ? Math.min(HOT_STORIES, storyCount) : storyCount));
            }
        }
    }

    public List<User> users() {
        return Collections.unmodifiableList(users);
    }

    public List<Story> stories() {
        return Collections.unmodifiableList(stories);
    }

    public List<Mark> votes() {
        return marks(voted);
    }

    public List<Mark> hidings() {
        return marks(hidden);
    }

    /** The page of the user at this index of {@link #users}. */
    public List<Row> frontPage(int user) {
        return IntStream.range(0, stories.size())
                .filter(rank -> !hidden.get(user).get(rank))
                .limit(PAGE_STORIES)
                .mapToObj(rank -> {
                    Story story = stories.get(rank);
                    return new Row(
                            story.id,
                            story.title,
                            story.author.username,
                            story.votes,
                            voted.get(user).get(rank));
                })
                .toList();
    }

    private List<Mark> marks(List<BitSet> ranksByUser) {
        return IntStream.range(0, users.size())
                .boxed()
                .flatMap(user -> ranksByUser.get(user).stream()
                        .mapToObj(rank -> new Mark(users.get(user).id, stories.get(rank).id)))
                .toList();
    }

    private static String word(Random random) {
        return WORDS.get(random.nextInt(WORDS.size()));
    }

    private static double logUniform(Random random, double least, double greatest) {
        return least * Math.pow(greatest / least, random.nextDouble());
    }
}
