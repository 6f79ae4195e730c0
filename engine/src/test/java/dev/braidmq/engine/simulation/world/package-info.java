/** What a seed fixes for a run, the faults that it injects, and the count of what was reached. */
package dev.braidmq.engine.simulation.world;
