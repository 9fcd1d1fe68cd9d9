/**
 * Feeds damaged input to every parser. Start at {@link dev.tao.system.fuzz.Target}, which lists them. The target of a parser
 * that is not public is in that parser's package.
 */
package dev.tao.system.fuzz;
