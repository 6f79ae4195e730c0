/** Commands on keys, each written for the broker and for the model. */
package dev.braidmq.engine.simulation.keys;
