package dev.tao.examples.social;

import dev.tao.client.Job;
import dev.tao.client.Page;
import dev.tao.client.Tao;
import dev.tao.schema.TaoException;
import java.io.PrintStream;
import java.util.List;
import java.util.UUID;

/** Plays a short story on a running tao and prints the pages. Its users leave at the end, so it can be run again. */
public final class Demo {
    private Demo() {}

    public static void main(String[] followers) throws InterruptedException {
        try (Tao tao = Tao.connect(followers)) {
            play(tao, System.out);
        } catch (TaoException e) {
            System.err.println("social: " + e.getMessage());
            System.exit(1);
        }
    }

    static void play(Tao tao, PrintStream out) throws InterruptedException {
        // The default schema of tao dev is much like ours, so say early and clearly if that is what runs.
        if (tao.schema().assocTypes().stream().noneMatch(type -> type.name().equals("requested"))) {
            throw TaoException.invalid(
                    "this tao has another schema; start it with --schema examples/social/src/main/resources/social.yaml");
        }
        var accounts = new Accounts(tao);
        var follows = new Follows(tao);
        var posts = new Posts(tao);
        var pages = new Pages(tao);

        User ada = signUp(accounts, "Ada", false);
        long bob = signUp(accounts, "Bob", false).id();
        User cleo = signUp(accounts, "Cleo", true);
        long dan = signUp(accounts, "Dan", false).id();
        try {
            accounts.signUp("ADA", "another@example.org", false);
        } catch (TaoException e) {
            out.println("Signing up as ADA: " + e.getMessage());
        }

        follows.follow(bob, ada.id());
        follows.follow(dan, ada.id());
        follows.follow(dan, bob);
        out.println("Bob follows Cleo, who is private: " + follows.follow(bob, cleo.id()));
        out.println("Cleo's follow requests: " + names(pages.followRequests(cleo.id(), null)));
        follows.approve(cleo.id(), bob);
        out.println("Followers of both Ada and Bob: " + names(pages.mutualFollowers(ada.id(), bob, null)));

        Post post = posts.post(ada, "The engine runs!", newKey()).orElseThrow();
        posts.post(cleo, "For my followers only", newKey());
        posts.post(ada, "Notes to follow", newKey());
        posts.vote(bob, post, true);
        posts.vote(dan, post, true);
        posts.comment(bob, post, "Congratulations", newKey());
        posts.comment(dan, post, "Mine is faster", newKey());

        out.println("\nAda's profile, as Bob sees it");
        print(pages.profile(bob, ada.id(), null).orElseThrow(), out);
        out.println("\nBob's home feed");
        pages.home(bob, null).forEach(card -> print(card, out));
        out.println("\nThe top posts");
        pages.top(bob, null).forEach(card -> print(card, out));
        out.println("\nAda's post, as Bob sees it");
        print(pages.post(bob, post.id(), null).orElseThrow(), out);

        follows.block(ada.id(), dan);
        out.println("\nAda blocks Dan, who follows her again: " + follows.follow(dan, ada.id()));

        delete(accounts, List.of(dan));
        out.println("\nAda's post, once Dan has deleted his account");
        print(pages.post(ada.id(), post.id(), null).orElseThrow(), out);
        delete(accounts, List.of(ada.id(), bob, cleo.id()));
    }

    private static User signUp(Accounts accounts, String name, boolean isPrivate) {
        accounts.signUp(name, name + "@example.org", isPrivate);
        return accounts.find(name).orElseThrow();
    }

    private static void delete(Accounts accounts, List<Long> users) throws InterruptedException {
        List<Job> jobs = users.stream().map(accounts::delete).toList();
        while (!jobs.stream().allMatch(accounts::isDone)) {
            Thread.sleep(50);
        }
    }

    private static String newKey() {
        return UUID.randomUUID().toString();
    }

    private static List<String> names(Page<User> users) {
        return users.items().stream().map(User::name).toList();
    }

    private static void print(Pages.Profile profile, PrintStream out) {
        out.printf(
                "  %s (%s): karma %d, followers %d, following %d, posts %d%n",
                profile.user().name(),
                profile.standing(),
                profile.user().karma(),
                profile.followers(),
                profile.following(),
                profile.postCount());
        profile.posts().forEach(post -> out.println("    " + post.text()));
    }

    private static void print(Pages.PostPage page, PrintStream out) {
        print(page.card(), out);
        page.comments()
                .forEach(comment -> out.printf("    %s: %s%n", comment.author().name(), comment.text()));
    }

    private static void print(Pages.PostCard card, PrintStream out) {
        out.printf(
                "  %s: %s [score %d%s, comments %d]%n",
                card.author().name(),
                card.post().text(),
                card.score(),
                card.myVote() == 0 ? "" : " with your vote",
                card.comments());
    }
}
