package dev.tao.loadtest.compare;

/** Detects when a contender is steady: its JIT compilers are idle, and it has stopped getting faster. */
final class WarmUp {
    private static final double GAIN_MIN = 1.05;
    static final double COMPILING_SHARE_MAX = 0.03;
    private static final int QUIET_WINDOWS = 2;

    private double best;
    private int quietWindows;

    /** Records one window's rate, and the share of the window that was spent compiling. */
    void add(double perCpuSecond, double compilingShare) {
        boolean quiet = perCpuSecond < best * GAIN_MIN && compilingShare < COMPILING_SHARE_MAX;
        quietWindows = quiet ? quietWindows + 1 : 0;
        best = Math.max(best, perCpuSecond);
    }

    boolean isSteady() {
        return quietWindows >= QUIET_WINDOWS;
    }
}
