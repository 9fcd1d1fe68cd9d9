package dev.tao.server.graphql;

import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.time.Duration;

/** The sizes past which a query is refused. All but the last two are checked before it runs. */
public final class QueryLimits {
    static final int TEXT_CHARS = 64 << 10;

    /** The usual introspection query is 15 deep. */
    static final int DEPTH = 20;

    /** Once its fragments are spread. */
    static final int FIELDS = 1_000;

    /** A field of an interface is planned once for each type. */
    static final int PLANNED_FIELDS = 50_000;

    static final int READS = 20_000;
    static final int VALUES = 200_000;

    /** What a query may hold while it runs, and its reply. */
    static final int RESULT_BYTES = 16 << 20;

    /** After this no read is begun. It allows for one that waits out its own deadline, and for those after it. */
    static final Duration TIME = Duration.ofSeconds(15);

    private QueryLimits() {}

    static TaoException outOfTime() {
        return TaoException.unavailable(
                "this read was not tried, because the query had run for " + TIME.toSeconds() + " s");
    }

    public static TaoException noRoomForResult() {
        return new TaoException(ErrorCode.OVERLOADED, "this node holds too many large results; try again shortly");
    }

    static TaoException resultTooLarge() {
        return new TaoException(
                ErrorCode.TOO_LARGE,
                "the result takes more than " + RESULT_BYTES + " bytes; ask for smaller pages, or fewer fields");
    }
}
