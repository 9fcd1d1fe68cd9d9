package dev.tao.system.mirror;

import java.util.EnumSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The kinds of things that the application does. Each changes the tables in one commit at most, so that the history has every state. */
enum Step {
    THREAD(30, View.COMMENT, Application::startThread),
    EDIT(25, View.STORY, Application::edit),
    UPSERT(15, View.VOTED_BY, Application::upsertVotes),
    REPLACE(4, View.COMMENT, Application::replaceComment),
    SAVEPOINT(6, View.USER, Application::rollBackToSavepoint),
    ROLLBACK(3, null, Application::rollBack),
    XA(3, View.USER, Application::useXa),
    LATE_COMMIT(2, View.PROFILE, Application::commitLate),
    UNIQUE_SWAP(8, View.USERNAME, Application::swapUsernames),
    FOLLOW(12, View.FOLLOWED_BY, Application::follow),
    REPEATED_PAIR(4, View.FOLLOWS, Application::followAgain),
    SOFT_DELETE(4, View.FOLLOWS, Application::unfollow),
    SYMMETRIC(8, View.FRIENDS, Application::befriend),
    TAG(10, View.PINNED_BY, Application::tag),
    EVERY_TYPE(8, View.SAMPLE, Application::writeSample),
    CASCADE(4, View.VOTED, Application::deleteStory),
    CASCADE_THREE_LEVELS(
            1,
            View.VOTED_BY,
            app -> app.deleteUser(
                    "SELECT s.user_id FROM stories s JOIN comments c ON c.story_id = s.id JOIN votes ON comment_id = c.id")),
    CASCADE_WITH_NO_LIST(1, View.BADGE, app -> app.deleteUser("SELECT user_id FROM badges")),
    CASCADE_THROUGH_UNMIRRORED(
            1, View.FILE, app -> app.deleteUser("SELECT user_id FROM folders JOIN files ON folder_id = folders.id")),
    CASCADE_FROM_UNMIRRORED(1, View.FILE, Application::deleteFolder),
    CASCADE_AND_REINSERT(2, View.COMMENT, Application::deleteStoryAndKeepComment),
    REUSE_IDS(6, View.STORY, Application::reuseIds),
    SET_NULL(1, View.EDITED, app -> app.deleteUser("SELECT editor_id FROM stories WHERE editor_id <> user_id")),
    SET_NULL_WITH_NO_LIST(
            1, View.BADGE, app -> app.deleteUser("SELECT giver_id FROM badges WHERE giver_id <> user_id")),
    CASCADE_ON_UPDATE(1, View.SUBMITTED, Application::renumberUser),
    CASCADE_AFTER_UPDATE(1, View.COMMENT, Application::renumberAndDeleteUser),
    CHANGED_KEY(2, View.COMMENT, Application::renumberComment),
    MINIMAL_IMAGE(2, View.STORY, Application::logMinimalImages),
    STATEMENT(1, View.USER, Application::logStatements),
    TRUNCATE(1, View.PINNED_BY, app -> app.truncate("pins")),
    TRUNCATE_OBJECTS(1, View.LABEL, app -> app.truncate("tags")),
    RENAME(1, View.TAG, Application::swapTable),
    ADD_COLUMN(1, View.STORY, Application::addColumn),
    DROP_COLUMN(1, View.STORY, Application::dropColumn),
    REPLACE_COLUMN(1, View.BADGE, Application::replaceColumn),
    REDEFINED_KEY(1, View.TAG, Application::redefineKey);

    /** Those whose effect on their view is in no row of the binary log. */
    static final Set<Step> HIDDEN = EnumSet.of(
            CASCADE,
            CASCADE_THREE_LEVELS,
            CASCADE_WITH_NO_LIST,
            CASCADE_THROUGH_UNMIRRORED,
            SET_NULL,
            CASCADE_ON_UPDATE,
            CASCADE_AFTER_UPDATE,
            STATEMENT,
            TRUNCATE,
            RENAME);

    /** MariaDB can crash with one of these in its log or in its tables but not in both, which would break its replica. */
    static final Set<Step> NOT_CRASH_SAFE =
            EnumSet.of(XA, TRUNCATE, TRUNCATE_OBJECTS, RENAME, ADD_COLUMN, DROP_COLUMN, REPLACE_COLUMN, REDEFINED_KEY);

    /** Those that cost a copy are rare, since a copy also mends what the mirror had missed. */
    final int weight;

    /** The step counts as done only if it has changed this. */
    final @Nullable View changes;

    @SuppressWarnings("ImmutableEnumChecker") // None has any state.
    final Consumer<Application> action;

    Step(int weight, @Nullable View changes, Consumer<Application> action) {
        this.weight = weight;
        this.changes = changes;
        this.action = action;
    }
}
