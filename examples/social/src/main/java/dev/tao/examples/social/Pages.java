package dev.tao.examples.social;

import static java.util.Objects.requireNonNull;

import dev.tao.client.Assoc;
import dev.tao.client.Batch;
import dev.tao.client.Expanded;
import dev.tao.client.Op;
import dev.tao.client.Page;
import dev.tao.client.Range;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a signed-in viewer sees. Each page asks at once for everything that it can already name, so its round trips do
 * not grow with its length. {@code after} is null, or the {@code next} of the page before.
 *
 * <p>An edge can outlive its object for a moment while an account is deleted, so pages leave such edges out.
 */
public final class Pages {
    static final int PAGE_SIZE = 20;

    /** {@code posts} is empty if the viewer may not see them. */
    public record Profile(
            User user, Standing standing, long followers, long following, long postCount, Page<Text> posts) {}

    public record PostCard(long id, User author, String text, long likes, boolean liked, long comments) {}

    public record Comment(User author, String text) {}

    public record PostPage(PostCard post, Page<Comment> comments) {}

    /** The reads for the figures under a post. */
    private record Reactions(Op<Long> likes, Op<Optional<Assoc>> liked, Op<Long> comments) {
        static Reactions of(long viewer, long post) {
            return new Reactions(
                    Op.assocCount(post, "liked_by"),
                    Op.assocGet(viewer, "likes", post),
                    Op.assocCount(post, "has_comment"));
        }

        List<Op<?>> ops() {
            return List.of(likes, liked, comments);
        }

        PostCard card(Text post, User author, Batch answers) {
            return new PostCard(
                    post.id(),
                    author,
                    post.text(),
                    answers.get(likes),
                    answers.get(liked).isPresent(),
                    answers.get(comments));
        }
    }

    /** The reads for some users, each asked for once. */
    private record Users(Map<Long, Op<Optional<TaoObject>>> reads) {
        static Users of(Stream<Long> ids) {
            return new Users(ids.distinct().collect(Collectors.toMap(id -> id, id -> Op.objGet("user", id))));
        }

        List<Op<?>> ops() {
            return List.copyOf(reads.values());
        }

        Optional<User> find(long id, Batch answers) {
            return answers.get(requireNonNull(reads.get(id))).map(User::of);
        }
    }

    private final Tao tao;

    public Pages(Tao tao) {
        this.tao = tao;
    }

    /** Two round trips: all the figures and lists, then the posts' objects. Empty for a viewer who is blocked. */
    public Optional<Profile> profile(long viewer, long id, @Nullable String after) {
        var user = Op.objGet("user", id);
        var followers = Op.assocCount(id, "followed_by");
        var following = Op.assocCount(id, "follows");
        var postCount = Op.assocCount(id, "posted");
        var posts =
                Op.expand(Op.assocRange(id, "posted", Range.newest(PAGE_SIZE).after(after)));
        var standingQuery = Standing.Query.of(viewer, id);
        Batch answers = together(List.of(user, followers, following, postCount, posts), standingQuery.ops());

        Standing standing = standingQuery.in(answers);
        return answers.get(user)
                .map(User::of)
                .filter(found -> standing != Standing.BLOCKED)
                .map(found -> new Profile(
                        found,
                        standing,
                        answers.get(followers),
                        answers.get(following),
                        answers.get(postCount),
                        maySeePosts(viewer, found, standing)
                                ? new Page<>(
                                        Text.allOf(answers.get(posts)),
                                        answers.get(posts).next())
                                : new Page<>(List.of(), null)));
    }

    /** Three round trips: the post and its lists, the comments' objects, then their authors. Oldest comments first. */
    public Optional<PostPage> post(long viewer, long id, @Nullable String after) {
        var object = Op.objGet("post", id);
        var thread = Op.expand(
                Op.assocRange(id, "has_comment", Range.oldest(PAGE_SIZE).after(after)));
        var reactions = Reactions.of(viewer, id);
        Batch first = together(List.of(object, thread), reactions.ops());
        Text post = first.get(object).flatMap(Text::of).orElse(null);
        if (post == null) {
            return Optional.empty();
        }

        List<Text> texts = Text.allOf(first.get(thread));
        var authors = Users.of(Stream.concat(Stream.of(post), texts.stream()).map(Text::author));
        var standing = Standing.Query.of(viewer, post.author());
        Batch second = together(authors.ops(), standing.ops());

        List<Comment> comments = texts.stream()
                .flatMap(text ->
                        authors.find(text.author(), second).map(author -> new Comment(author, text.text())).stream())
                .toList();
        return authors.find(post.author(), second)
                .filter(author -> maySeePosts(viewer, author, standing.in(second)))
                .map(author -> new PostPage(
                        reactions.card(post, author, first),
                        new Page<>(comments, first.get(thread).next())));
    }

    /** Four round trips: whom the viewer follows, their newest posts, those posts' objects, then authors and figures. */
    public Page<PostCard> home(long viewer, @Nullable String after) {
        Page<Expanded> feed = tao.expand(
                Op.feed(viewer, "follows", "posted", Range.newest(PAGE_SIZE).after(after)));
        List<Text> posts = Text.allOf(feed);

        var authors = Users.of(posts.stream().map(Text::author));
        Map<Text, Reactions> reactions = new LinkedHashMap<>();
        posts.forEach(post -> reactions.put(post, Reactions.of(viewer, post.id())));
        Batch answers = together(
                authors.ops(),
                reactions.values().stream().flatMap(each -> each.ops().stream()).toList());

        List<PostCard> cards = new ArrayList<>();
        reactions.forEach((post, figures) -> authors.find(post.author(), answers)
                .ifPresent(author -> cards.add(figures.card(post, author, answers))));
        return new Page<>(cards, feed.next());
    }

    /** Those who follow both. It costs what the shorter of the two lists does, so one of them may be a celebrity. */
    public Page<User> mutualFollowers(long viewer, long other, @Nullable String after) {
        Page<Long> ids = tao.intersect(viewer, "followed_by", other, "followed_by", PAGE_SIZE, after);
        var users = Users.of(ids.items().stream());
        Batch answers = tao.batch(users.ops());
        return new Page<>(
                ids.items().stream()
                        .flatMap(id -> users.find(id, answers).stream())
                        .toList(),
                ids.next());
    }

    /** Two round trips. Those who have waited longest for the viewer's approval come first. */
    public Page<User> followRequests(long viewer, @Nullable String after) {
        Page<Expanded> requests = tao.expand(
                Op.assocRange(viewer, "requested_by", Range.oldest(PAGE_SIZE).after(after)));
        return new Page<>(
                requests.items().stream()
                        .flatMap(request -> request.findObject().stream())
                        .map(User::of)
                        .toList(),
                requests.next());
    }

    private static boolean maySeePosts(long viewer, User author, Standing standing) {
        return viewer == author.id()
                || (author.isPrivate() ? standing == Standing.FOLLOWING : standing != Standing.BLOCKED);
    }

    private Batch together(List<Op<?>> some, List<Op<?>> others) {
        return tao.batch(Stream.concat(some.stream(), others.stream()).toList());
    }
}
