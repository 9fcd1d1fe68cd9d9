package dev.tao.loadtest.compare.check;

/** A server's answer was not the graph's, so its speed means nothing. */
public final class WrongReply extends RuntimeException {
    private static final long serialVersionUID = 1;

    public WrongReply(String message) {
        super("wrong reply: " + message);
    }

    /** Throws unless the two are equal. */
    public static void check(String what, Object expected, Object found) {
        if (!expected.equals(found)) {
            throw new WrongReply(what + " should be " + expected + ", not " + found);
        }
    }
}
