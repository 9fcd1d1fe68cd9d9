package dev.tao.loadtest.compare.hits;

/** How many connections, and how many requests each sends together before it waits for all their replies. */
public record LoadShape(int connections, int inFlight) {
    public static final LoadShape PIPELINED = new LoadShape(4, 32);
    public static final LoadShape SINGLE = new LoadShape(32, 1);

    /** For reading a graph into a cache, which is not timed. */
    public static final LoadShape FILLING = new LoadShape(8, 64);
}
