package dev.tao.protocol.async;

/** Work that can be started later, and that reports its outcome to a callback. */
public interface AsyncTask<T> {
    void run(Callback<T> done);
}
