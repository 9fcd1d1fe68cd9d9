/**
 * GraphQL for reads. graphql-java parses, validates, coerces inputs and answers introspection. Queries are run here, since its
 * engine would cost many times what their cache hits do.
 *
 * <p>{@code GraphTypes} derives a GraphQL schema from tao's, and defines each field together with how to plan it. {@code Planner}
 * turns a query's text into a {@link dev.tao.server.graphql.Plan}, which {@link dev.tao.server.graphql.PlanCache} keeps. A
 * {@code Run} resolves a plan into a tree of {@code Values}, and sends the reads that miss the cache a level at a time.
 */
@NullMarked
package dev.tao.server.graphql;

import org.jspecify.annotations.NullMarked;
