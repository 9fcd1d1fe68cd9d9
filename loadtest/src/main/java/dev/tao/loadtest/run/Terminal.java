package dev.tao.loadtest.run;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Tells whether progress can be redrawn in place. */
public final class Terminal {
    private Terminal() {}

    /** Java's console tells only of standard input and output, so Linux is asked about standard error itself. */
    @SuppressWarnings("SystemConsoleNull") // Console.isTerminal is newer than Java 17.
    public static boolean isOnStderr() {
        try {
            return Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString().matches("/dev/(pts/|tty).*");
        } catch (IOException notLinux) {
            return System.console() != null;
        }
    }
}
