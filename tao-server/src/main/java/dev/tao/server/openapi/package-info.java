/**
 * The OpenAPI document of a schema. {@code openapi.yaml} describes the API for any type, and {@link
 * dev.tao.server.openapi.OpenApiGenerator} adds a copy of its paths and operations for each declared one.
 */
@NullMarked
package dev.tao.server.openapi;

import org.jspecify.annotations.NullMarked;
