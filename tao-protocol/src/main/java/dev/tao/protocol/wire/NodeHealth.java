package dev.tao.protocol.wire;

import dev.tao.protocol.mirror.MirrorStatus;
import java.util.List;

/** What one node finds wrong, and what it knows of the mirror. Only a follower watches that. */
public record NodeHealth(List<NodeProblem> problems, MirrorStatus mirror) {}
