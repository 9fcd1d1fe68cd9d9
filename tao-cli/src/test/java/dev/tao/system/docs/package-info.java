/** Checks the project's Markdown: that its links resolve, and that the tutorial works as written. */
package dev.tao.system.docs;
