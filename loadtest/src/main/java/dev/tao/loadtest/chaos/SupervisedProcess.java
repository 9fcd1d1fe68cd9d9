package dev.tao.loadtest.chaos;

import dev.tao.loadtest.servers.ChildProcess;
import java.io.IOException;
import java.util.concurrent.TimeUnit;

/** A node or a database across its restarts. It is kept running, and an unexpected exit is a violation. */
final class SupervisedProcess {
    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Starts the process, and does not wait for it. */
    interface Starter {
        ChildProcess start() throws IOException;
    }

    private final String readyText;
    private final Starter starter;
    private final ViolationLog violations;
    private ChildProcess child;
    private boolean wanted = true;
    private boolean askedToEnd;
    private boolean examined;
    private long startAtNanos = System.nanoTime();

    /** Takes over a process, which prints {@code readyText} each time that it has started. */
    SupervisedProcess(ChildProcess first, String readyText, Starter starter, ViolationLog violations) {
        this.child = first;
        this.readyText = readyText;
        this.starter = starter;
        this.violations = violations;
    }

    String name() {
        return child.name();
    }

    boolean isReady() throws IOException {
        return !askedToEnd && child.isAlive() && child.output().contains(readyText);
    }

    /** SIGKILL; it stays down until {@link #revive}. */
    void kill() {
        askToEnd();
        child.kill();
    }

    /** SIGTERM; it stays down until {@link #revive}. */
    void terminate() {
        askToEnd();
        child.terminate();
    }

    void revive() {
        wanted = true;
    }

    void setFrozen(boolean frozen) throws IOException {
        try {
            if (child.isAlive()) {
                child.setFrozen(frozen);
            }
        } catch (IOException e) {
            if (child.isAlive()) {
                throw e;
            }
        }
    }

    /** If the process has exited, checks its log and exit code, and restarts it when it should be running. */
    void supervise() throws IOException {
        if (child.isAlive()) {
            return;
        }
        if (!examined) {
            examined = true;
            examine();
        }
        if (wanted && System.nanoTime() - startAtNanos >= 0) {
            child = starter.start();
            askedToEnd = false;
            examined = false;
        }
    }

    String lastOutput() throws IOException {
        return child.lastOutput();
    }

    private void askToEnd() {
        wanted = false;
        askedToEnd |= child.isAlive();
    }

    private void examine() throws IOException {
        String output = child.output();
        NodeLog.unexpectedErrors(output).forEach(entry -> violations.add(name() + " logged: " + entry));
        if (askedToEnd) {
            return;
        }
        startAtNanos = System.nanoTime() + RETRY_NANOS;
        // A node that cannot reach every database as it starts says so and exits, to be started again.
        boolean declined = child.exitCode() == 1
                && !output.contains(readyText)
                && output.lines().anyMatch(line -> line.startsWith("tao: "));
        if (!declined) {
            violations.add(name() + " ended unasked, with exit code " + child.exitCode() + ": " + lastOutput());
        }
    }
}
