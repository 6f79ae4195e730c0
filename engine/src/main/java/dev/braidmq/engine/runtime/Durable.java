package dev.braidmq.engine.runtime;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Marks a class of durable state, which recovery rebuilds from records. It refers to nothing volatile, and only its
 * constructors and its {@link Applies} methods change it.
 */
@Target(ElementType.TYPE)
public @interface Durable {}
