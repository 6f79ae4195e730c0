package dev.braidmq.engine.runtime;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Marks a method that changes durable state. Only {@link Change#apply} and other such methods may call it. */
@Target(ElementType.METHOD)
public @interface Applies {}
