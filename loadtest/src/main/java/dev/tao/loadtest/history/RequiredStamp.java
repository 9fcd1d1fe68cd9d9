package dev.tao.loadtest.history;

/** A stamp that a client is owed, and the operation that earned it. */
public record RequiredStamp(long stamp, Event from) {}
