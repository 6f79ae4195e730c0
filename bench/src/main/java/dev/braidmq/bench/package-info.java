/** The benchmarks behind {@code bench/run}. Each starts real broker processes on loopback and drives real clients. */
@NullMarked
package dev.braidmq.bench;

import org.jspecify.annotations.NullMarked;
