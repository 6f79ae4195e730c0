/** What the broker should hold, and the history of events that adds up to it. */
package dev.braidmq.engine.simulation.model;
