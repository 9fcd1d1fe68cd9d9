package dev.tao.loadtest.history;

/** A stamp that a later operation must reach, and the operation that made it so. */
public record RequiredStamp(long stamp, Event from) {}
