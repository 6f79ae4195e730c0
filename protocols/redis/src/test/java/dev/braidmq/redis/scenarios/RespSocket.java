package dev.braidmq.redis.scenarios;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.Waiting;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.StringJoiner;

/**
 * A Redis client that sends just what it is told to. A reply comes back as text: a bulk string bare, a nil as "nil",
 * an aggregate in brackets, and anything else behind its type, such as "+OK" or ":1".
 */
final class RespSocket implements Closeable {
    private final Socket socket;
    private final InputStream in;

    RespSocket(Socket socket) throws IOException {
        this.socket = socket;
        socket.setSoTimeout(Waiting.PATIENCE_MILLIS);
        socket.setTcpNoDelay(true);
        this.in = new BufferedInputStream(socket.getInputStream());
    }

    /** Encodes a command, whose words are split at spaces, and then arguments that are not. */
    static String request(String command, String... more) {
        var words = command.split(" ", -1);
        var text = new StringBuilder("*" + (words.length + more.length) + "\r\n");
        for (var group : new String[][] {words, more}) {
            for (var word : group) {
                text.append('$')
                        .append(word.length())
                        .append("\r\n")
                        .append(word)
                        .append("\r\n");
            }
        }
        return text.toString();
    }

    RespSocket write(String bytes) throws IOException {
        socket.getOutputStream().write(bytes.getBytes(ISO_8859_1));
        return this;
    }

    RespSocket send(String command, String... more) throws IOException {
        return write(request(command, more));
    }

    String ask(String command, String... more) throws IOException {
        return send(command, more).read();
    }

    RespSocket expect(String command, String reply) throws IOException {
        assertThat(ask(command)).as(command).isEqualTo(reply);
        return this;
    }

    RespSocket ok(String command) throws IOException {
        return expect(command, "+OK");
    }

    /** Sends a command that blocks. It arrives with a PING, so it has run by the time that is answered. */
    RespSocket block(String command) throws IOException {
        assertThat(write(request("PING") + request(command)).read()).isEqualTo("+PONG");
        return this;
    }

    String read() throws IOException {
        var line = line();
        char type = line.charAt(0);
        if (type == '_' || line.equals("$-1") || line.equals("*-1")) {
            return "nil";
        }
        if (type == '$' || type == '=') {
            var value = new String(in.readNBytes(Integer.parseInt(line.substring(1))), ISO_8859_1);
            assertThat(line()).isEmpty();
            return value;
        }
        if ("*%~>".indexOf(type) < 0) {
            return line;
        }
        var elements = new StringJoiner(" ", type == '*' ? "[" : type + "[", "]");
        for (int count = Integer.parseInt(line.substring(1)) * (type == '%' ? 2 : 1); count > 0; count--) {
            elements.add(read());
        }
        return elements.toString();
    }

    /** Returns all that comes until the broker closes the connection. */
    String rest() throws IOException {
        return new String(in.readAllBytes(), ISO_8859_1);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private String line() throws IOException {
        var line = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException("the broker hung up after '" + line + "'");
            }
            line.append((char) next);
        }
        return line.substring(0, line.length() - 1);
    }
}
