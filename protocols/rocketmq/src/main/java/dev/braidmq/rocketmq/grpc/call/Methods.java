package dev.braidmq.rocketmq.grpc.call;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.ServiceDescriptor;
import com.google.protobuf.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The table of methods, by their full names. */
public final class Methods {
    /** What a method's calls are like. */
    public enum Kind {
        /** It has one request. */
        PLAIN,
        /** It has one request, and waits whenever publishers do. */
        SEND,
        /** It has any number of requests, and lasts until the client ends it. */
        STREAM
    }

    /** Serves a method. */
    public interface Handler<T> {
        /** Answers a request or arranges to, or throws a {@link Failure} or a {@link Refusal}. */
        void handle(Call call, T request);
    }

    record Method(Kind kind, Handler<byte[]> handler) {}

    /** Those of the requests and responses. */
    final List<Descriptor> types = new ArrayList<>();

    private final Map<String, Method> methods = new HashMap<>();

    /** Adds a method of the service that is declared beside its request, whose default instance is given. */
    public <T extends Message> void add(String name, Kind kind, T request, Handler<T> handler) {
        ServiceDescriptor service =
                request.getDescriptorForType().getFile().getServices().get(0);
        types.add(request.getDescriptorForType());
        types.add(service.findMethodByName(name).getOutputType());
        methods.put(
                service.getFullName() + "/" + name,
                new Method(kind, (call, bytes) -> handler.handle(call, RequestCodec.parse(request, bytes))));
    }

    @Nullable
    Method find(String fullName) {
        return methods.get(fullName);
    }
}
