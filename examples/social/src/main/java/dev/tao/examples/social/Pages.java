package dev.tao.examples.social;

import static java.util.Objects.requireNonNull;

import dev.tao.client.Assoc;
import dev.tao.client.Batch;
import dev.tao.client.Expanded;
import dev.tao.client.Op;
import dev.tao.client.Page;
import dev.tao.client.Range;
import dev.tao.client.ReadOp;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.client.Totals;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a signed-in viewer sees. Each page asks at once for everything that it can already name, so its round trips do
 * not grow with its length. {@code after} is null, or the {@code next} of the page before.
 *
 * <p>A list can name an object for a moment after it is deleted, so pages leave such entries out.
 */
public final class Pages {
    static final int PAGE_SIZE = 20;

    /** {@code posts} is empty if the viewer may not see them. */
    public record Profile(
            User user, Standing standing, long followers, long following, long postCount, Page<Post> posts) {}

    /** {@code myVote} is 1, -1, or 0 for none. */
    public record PostCard(Post post, User author, long score, long myVote, long comments) {}

    public record Comment(User author, String text) {}

    public record PostPage(PostCard card, Page<Comment> comments) {}

    /** The reads for what is shown around a post. */
    private record CardQuery(
            Post post,
            Op<Optional<TaoObject>> author,
            Op<Totals> votes,
            Op<Optional<Assoc>> myVote,
            Op<Long> comments,
            Op<Optional<Assoc>> blocked) {
        static CardQuery of(long viewer, Post post) {
            return new CardQuery(
                    post,
                    Op.objGet("user", post.author()),
                    Op.assocTotals(post.id(), "voted_by"),
                    Op.assocGet(viewer, "voted", post.id()),
                    Op.assocCount(post.id(), "comments"),
                    Op.assocGet(post.author(), "blocks", viewer));
        }

        List<Op<?>> ops() {
            return List.of(author, votes, myVote, comments, blocked);
        }

        Optional<PostCard> in(Batch answers) {
            return answers.get(author)
                    .filter(found -> answers.get(blocked).isEmpty())
                    .map(found -> new PostCard(
                            post,
                            User.of(found),
                            answers.get(votes).sum("vote"),
                            answers.get(myVote)
                                    .map(vote -> vote.fields().getLong("vote"))
                                    .orElse(0L),
                            answers.get(comments)));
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
        var postCount = Op.assocCount(id, "posts");
        var posts = Op.expand(Op.assocRange(id, "posts", Range.newest(PAGE_SIZE).after(after)));
        var standingQuery = Standing.Query.of(viewer, id);
        Batch answers = together(Stream.of(List.of(user, followers, following, postCount, posts), standingQuery.ops()));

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
                                ? objects(answers.get(posts), Post::of)
                                : new Page<>(List.of(), null)));
    }

    /** Three round trips: the post and its thread, the comments' objects, then authors and figures. Oldest comments first. */
    public Optional<PostPage> post(long viewer, long id, @Nullable String after) {
        var object = Op.objGet("post", id);
        var thread =
                Op.expand(Op.assocRange(id, "comments", Range.oldest(PAGE_SIZE).after(after)));
        Batch first = tao.batch(List.of(object, thread));
        Post post = first.get(object).map(Post::of).orElse(null);
        if (post == null) {
            return Optional.empty();
        }

        record Stored(long author, String text) {}
        Page<Stored> stored = objects(first.get(thread), comment -> comment.as(Stored.class));
        var authors = Users.of(stored.items().stream().map(Stored::author));
        var card = CardQuery.of(viewer, post);
        var standing = Standing.Query.of(viewer, post.author());
        Batch second = together(Stream.of(authors.ops(), card.ops(), standing.ops()));

        return card.in(second)
                .filter(found -> maySeePosts(viewer, found.author(), standing.in(second)))
                .map(found -> new PostPage(
                        found,
                        present(
                                stored,
                                comment -> authors.find(comment.author(), second)
                                        .map(author -> new Comment(author, comment.text())))));
    }

    /** Four round trips: whom the viewer follows, their newest posts, those posts' objects, then authors and figures. */
    public Page<PostCard> home(long viewer, @Nullable String after) {
        return cards(
                viewer,
                Op.feed(viewer, "follows", "posts", Range.newest(PAGE_SIZE).after(after)));
    }

    /** Everybody's public posts, highest score first. Three round trips. */
    public Page<PostCard> top(long viewer, @Nullable String after) {
        return cards(viewer, Op.assocRange(0, "top", Range.newest(PAGE_SIZE).after(after)));
    }

    /** Those who follow both. It costs what the shorter of the two lists does, so one of them may be a celebrity. */
    public Page<User> mutualFollowers(long viewer, long other, @Nullable String after) {
        Page<Long> ids = tao.intersect(viewer, "followed_by", other, "followed_by", PAGE_SIZE, after);
        var users = Users.of(ids.items().stream());
        Batch answers = tao.batch(users.ops());
        return present(ids, id -> users.find(id, answers));
    }

    /** Two round trips. Those who have waited longest for the viewer's approval come first. */
    public Page<User> followRequests(long viewer, @Nullable String after) {
        return objects(
                tao.expand(Op.assocRange(
                        viewer, "requested_by", Range.oldest(PAGE_SIZE).after(after))),
                User::of);
    }

    private Page<PostCard> cards(long viewer, ReadOp<Page<Assoc>> posts) {
        Page<CardQuery> cards = objects(tao.expand(posts), post -> CardQuery.of(viewer, Post.of(post)));
        Batch answers = together(cards.items().stream().map(CardQuery::ops));
        return present(cards, card -> card.in(answers));
    }

    private static boolean maySeePosts(long viewer, User author, Standing standing) {
        return viewer == author.id()
                || (author.isPrivate() ? standing == Standing.FOLLOWING : standing != Standing.BLOCKED);
    }

    private Batch together(Stream<List<Op<?>>> reads) {
        return tao.batch(reads.flatMap(List::stream).toList());
    }

    private static <T> Page<T> objects(Page<Expanded> page, Function<TaoObject, T> read) {
        return present(page, entry -> entry.findObject().map(read));
    }

    private static <A, B> Page<B> present(Page<A> page, Function<A, Optional<B>> find) {
        return new Page<>(
                page.items().stream().map(find).flatMap(Optional::stream).toList(), page.next());
    }
}
