package dev.tao.protocol.wire;

import java.util.List;

/** What one node finds wrong. */
public record NodeHealth(List<NodeProblem> problems) {}
