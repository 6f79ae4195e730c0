package dev.braidmq.amqp10.management;

import dev.braidmq.amqp10.message.Field;
import dev.braidmq.amqp10.message.Section;
import dev.braidmq.amqp10.types.TypeWriter;
import dev.braidmq.amqp10.types.TypedValues;
import dev.braidmq.engine.message.TypedValue;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The answer to a request.
 *
 * @param body writes one value
 */
record Response(int status, Consumer<TypeWriter> body) {
    static final int OK = 200;
    static final int CREATED = 201;
    static final Response NO_CONTENT = new Response(204, TypeWriter::nothing);

    /** Writes the arguments of a queue or binding. */
    static void writeArguments(TypeWriter out, Map<String, TypedValue> arguments) {
        int start = out.begin();
        arguments.forEach((name, value) -> TypedValues.write(out.string(name), value));
        out.endMap(start, arguments.size());
    }

    /** Returns the message that answers the request with some id. */
    ByteBuffer encode(ByteBuffer requestId) {
        TypeWriter out = new TypeWriter();
        int properties = Section.PROPERTIES.begin(out).begin();
        List<Field> fields = Field.ALL.subList(0, Field.ALL.indexOf(Field.CORRELATION_ID) + 1);
        for (Field field : fields) {
            switch (field) {
                case SUBJECT -> out.string(Integer.toString(status));
                case CORRELATION_ID -> out.raw(requestId);
                default -> out.nothing();
            }
        }
        out.endList(properties, fields.size());
        int applicationProperties = Section.APPLICATION_PROPERTIES.begin(out).begin();
        out.string("http:response").string("1.1").endMap(applicationProperties, 1);
        body.accept(Section.AMQP_VALUE.begin(out));
        return out.written();
    }
}
