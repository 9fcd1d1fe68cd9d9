package dev.tao.server.access;

import dev.tao.schema.TaoException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes up a change to some files. What cannot be used leaves the old in force, with one warning. */
public final class FileReloader<T> implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(FileReloader.class);

    private final String subject;
    private final Supplier<T> read;
    private final Consumer<T> use;
    private T inUse;
    private T lastRead;
    private String lastFailure = "";

    public FileReloader(String subject, T inUse, Supplier<T> read, Consumer<T> use) {
        this.subject = subject;
        this.inUse = inUse;
        this.lastRead = inUse;
        this.read = read;
        this.use = use;
    }

    /** A change counts once two runs have found the same, so that a file is not taken while it is being written. */
    @Override
    public void run() {
        try {
            T before = lastRead;
            lastRead = read.get();
            if (lastRead.equals(before) && !lastRead.equals(inUse)) {
                use.accept(lastRead);
                inUse = lastRead;
                LOG.info("reloaded the {}", subject);
            }
            lastFailure = "";
        } catch (RuntimeException e) {
            String failure = TaoException.from(e).getMessage();
            if (!failure.equals(lastFailure)) {
                LOG.warn("kept the old {}: {}", subject, failure);
            }
            lastFailure = failure;
        }
    }
}
