package dev.braidmq.broker.protocol;

import java.util.List;

/**
 * Says that a protocol is served on all the ports of another, which need not know of it.
 *
 * @param owner the name of that protocol
 * @param headers what its own clients begin with, where each character stands for one byte
 */
public record SharedPorts(String owner, List<String> headers) {}
