package dev.tao.examples.social;

import dev.tao.client.Job;
import dev.tao.client.Page;
import dev.tao.client.Tao;
import dev.tao.schema.TaoException;
import java.io.PrintStream;
import java.util.List;
import java.util.UUID;

/** Plays a short story on a running tao and prints the pages. It makes new users each time, so it can be run again. */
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

        long ada = accounts.signUp("Ada", false, newKey());
        long bob = accounts.signUp("Bob", false, newKey());
        long cleo = accounts.signUp("Cleo", true, newKey());
        long dan = accounts.signUp("Dan", false, newKey());
        follows.follow(bob, ada);
        follows.follow(dan, ada);
        follows.follow(dan, bob);

        out.println("Bob follows Cleo, who is private: " + follows.follow(bob, cleo));
        out.println("Cleo's follow requests: " + names(pages.followRequests(cleo, null)));
        follows.approve(cleo, bob);
        out.println("Followers of both Ada and Bob: " + names(pages.mutualFollowers(ada, bob, null)));

        long post = posts.post(ada, "The engine runs!", newKey()).orElseThrow();
        posts.post(cleo, "For my followers only", newKey());
        posts.like(bob, post);
        posts.like(dan, post);
        posts.comment(bob, post, "Congratulations", newKey());
        posts.comment(dan, post, "Mine is faster", newKey());

        out.println("\nAda's profile, as Bob sees it");
        print(pages.profile(bob, ada, null).orElseThrow(), out);
        out.println("\nBob's home feed");
        pages.home(bob, null).forEach(card -> print(card, out));
        out.println("\nAda's post, as Bob sees it");
        print(pages.post(bob, post, null).orElseThrow(), out);

        follows.block(ada, dan);
        out.println("\nAda blocks Dan, who follows her again: " + follows.follow(dan, ada));

        List<Job> jobs = accounts.delete(dan);
        while (!accounts.areDone(jobs)) {
            Thread.sleep(50);
        }
        out.println("\nAda's post, once Dan has deleted his account");
        print(pages.post(ada, post, null).orElseThrow(), out);
    }

    private static String newKey() {
        return UUID.randomUUID().toString();
    }

    private static List<String> names(Page<User> users) {
        return users.items().stream().map(User::name).toList();
    }

    private static void print(Pages.Profile profile, PrintStream out) {
        out.printf(
                "  %s (%s): followers %d, following %d, posts %d%n",
                profile.user().name(),
                profile.standing(),
                profile.followers(),
                profile.following(),
                profile.postCount());
        profile.posts().forEach(post -> out.println("    " + post.text()));
    }

    private static void print(Pages.PostPage page, PrintStream out) {
        print(page.post(), out);
        page.comments()
                .forEach(comment -> out.printf("    %s: %s%n", comment.author().name(), comment.text()));
    }

    private static void print(Pages.PostCard post, PrintStream out) {
        out.printf(
                "  %s: %s [likes %d%s, comments %d]%n",
                post.author().name(), post.text(), post.likes(), post.liked() ? " with yours" : "", post.comments());
    }
}
