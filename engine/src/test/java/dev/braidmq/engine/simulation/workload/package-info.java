/** What simulated clients do, by family of operations, and the audit that drains a broker. */
package dev.braidmq.engine.simulation.workload;
