package dev.tao.loadtest.workload;

import dev.tao.schema.bytes.Blob;
import java.util.SplittableRandom;

/** How list lengths and payload sizes are spread in a published graph. */
enum SizeDistribution {
    /** Objects average 673 bytes and edges with data 98; a log-normal's median is its mean over √e. */
    TAO(new int[] {0, 1, 100, 1000, 6000}, new double[] {.55, .198, .0055, 1e-4, 1e-6}, 408, 59.4, .4),
    LINKBENCH(
            new int[] {0, 3, 10, 100, 10_000, 1_000_000}, new double[] {.55, .08, .017, .0017, 5e-5, 1e-7}, 128, 8, 0);

    /** Keeps the rare giant under the limit on an edge's fields. */
    private static final int PAYLOAD_BYTES_MAX = 60_000;

    @SuppressWarnings("ImmutableEnumChecker") // Never written.
    private final int[] lengths;

    @SuppressWarnings("ImmutableEnumChecker") // Never written.
    private final double[] sharesLonger;

    private final double objectMedianBytes;
    private final double edgeMedianBytes;
    private final double bareEdgeShare;

    SizeDistribution(
            int[] lengths,
            double[] sharesLonger,
            double objectMedianBytes,
            double edgeMedianBytes,
            double bareEdgeShare) {
        this.lengths = lengths;
        this.sharesLonger = sharesLonger;
        this.objectMedianBytes = objectMedianBytes;
        this.edgeMedianBytes = edgeMedianBytes;
        this.bareEdgeShare = bareEdgeShare;
    }

    /** The length that this share of lists exceeds, by a power law between each two known points. */
    int length(double shareLonger) {
        if (shareLonger >= sharesLonger[0]) {
            return 0;
        }
        for (int i = 1; i < lengths.length; i++) {
            if (shareLonger >= sharesLonger[i]) {
                double along =
                        Math.log(shareLonger / sharesLonger[i - 1]) / Math.log(sharesLonger[i] / sharesLonger[i - 1]);
                double from = lengths[i - 1] + 1.0;
                return Math.min(lengths[i], (int) (from * Math.pow((lengths[i] + 1) / from, along)));
            }
        }
        return lengths[lengths.length - 1];
    }

    Blob objectPayload(SplittableRandom random) {
        return logNormal(objectMedianBytes, random);
    }

    Blob edgePayload(SplittableRandom random) {
        return random.nextDouble() < bareEdgeShare ? Blob.EMPTY : logNormal(edgeMedianBytes, random);
    }

    private static Blob logNormal(double medianBytes, SplittableRandom random) {
        long size = Math.round(medianBytes * Math.exp(random.nextGaussian()));
        byte[] bytes = new byte[(int) Math.max(1, Math.min(PAYLOAD_BYTES_MAX, size))];
        random.nextBytes(bytes);
        return Blob.wrap(bytes);
    }
}
