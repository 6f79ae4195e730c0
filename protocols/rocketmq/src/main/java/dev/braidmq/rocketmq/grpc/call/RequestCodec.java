package dev.braidmq.rocketmq.grpc.call;

import apache.rocketmq.v2.Code;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import com.google.protobuf.UnsafeByteOperations;
import com.google.protobuf.WireFormat;
import java.io.IOException;
import java.util.BitSet;

/**
 * Reads requests. RocketMQ's generated code makes an object of every two bytes that it is given, and copies a field each
 * time that it is repeated, which takes quadratic time. So a request that is not small is walked first.
 */
final class RequestCodec {
    private static final int SMALL_BYTES = 2048;
    private static final int MAX_FIELDS = 1 << 16;

    private final CodedInputStream in;
    private int fields;

    private RequestCodec(byte[] bytes) {
        this.in = CodedInputStream.newInstance(bytes);
    }

    /** The bodies in the result are views of the bytes. */
    @SuppressWarnings("unchecked") // A message's parser makes messages of its class.
    static <T extends Message> T parse(T kind, byte[] bytes) {
        try {
            if (bytes.length > SMALL_BYTES) {
                new RequestCodec(bytes).walk(kind.getDescriptorForType());
            }
            CodedInputStream in = UnsafeByteOperations.unsafeWrap(bytes).newCodedInput();
            in.enableAliasing(true);
            T request = (T) kind.getParserForType().parseFrom(in);
            in.checkLastTagWas(0);
            return request;
        } catch (IOException e) {
            throw new Failure(Code.BAD_REQUEST, "the request is not valid protobuf: " + e.getMessage(), e);
        }
    }

    /** No type of request contains itself, so the depth is bounded. */
    private void walk(Descriptor type) throws IOException {
        BitSet seen = new BitSet();
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            fields++;
            int wireType = WireFormat.getTagWireType(tag);
            FieldDescriptor field = type.findFieldByNumber(WireFormat.getTagFieldNumber(tag));
            if (wireType == WireFormat.WIRETYPE_START_GROUP || wireType == WireFormat.WIRETYPE_END_GROUP) {
                throw new IOException("it has a group");
            } else if (field == null || wireType != WireFormat.WIRETYPE_LENGTH_DELIMITED) {
                in.skipField(tag);
            } else if (field.getJavaType() == FieldDescriptor.JavaType.MESSAGE) {
                if (seen.get(field.getIndex()) && !field.isRepeated()) {
                    throw new IOException("it has " + field.getName() + " twice");
                }
                seen.set(field.getIndex());
                int limit = in.pushLimit(in.readRawVarint32());
                walk(field.getMessageType());
                in.popLimit(limit);
            } else {
                int sizeBytes = in.readRawVarint32();
                in.skipRawBytes(sizeBytes);
                fields += field.isPackable() ? sizeBytes : 0;
            }
            if (fields > MAX_FIELDS) {
                throw new Failure(Code.PAYLOAD_TOO_LARGE, "a request may have at most " + MAX_FIELDS + " fields");
            }
        }
    }
}
