package dev.braidmq.net.http;

import java.util.Map;

/**
 * A whole response.
 *
 * @param revealsState whether it must wait until all that was done before it is committed
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record HttpAnswer(int status, Map<String, String> headers, byte[] body, boolean revealsState) {}
