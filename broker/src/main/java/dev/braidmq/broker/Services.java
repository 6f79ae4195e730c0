package dev.braidmq.broker;

import dev.braidmq.broker.protocol.Listener;
import dev.braidmq.broker.protocol.ProtocolContext;
import dev.braidmq.broker.protocol.ProtocolDescriptor;
import dev.braidmq.broker.protocol.ProtocolService;
import dev.braidmq.broker.protocol.SharedPorts;
import dev.braidmq.net.Protocol;
import dev.braidmq.net.SharedPort;
import dev.braidmq.net.Tls;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The protocols at work on one engine. */
public final class Services {
    /** Puts a protocol on a listener that is on. */
    public interface Ports<E extends Exception> {
        void serve(Listener listener, @Nullable Tls tls, Protocol protocol) throws E;
    }

    private final List<ProtocolService> opened = new ArrayList<>();

    public <E extends Exception> void open(ProtocolContext context, Ports<E> ports) throws E {
        for (ProtocolDescriptor descriptor : context.protocols().all()) {
            if (descriptor.sharedPorts().isEmpty()) {
                ProtocolService service = openWithGuests(descriptor, context);
                for (Listener listener : descriptor.listeners()) {
                    if (context.settings().port(listener.name()).isPresent()) {
                        ports.serve(listener, listener.tlsFrom(context.tls()), service.protocolFor(listener));
                    }
                }
            }
        }
    }

    /** Tells every protocol that the lead is being handed over, and says whether any has clients that need a moment. */
    public boolean announceHandover() {
        boolean needsTime = false;
        for (ProtocolService service : opened) {
            needsTime |= service.announceHandover();
        }
        return needsTime;
    }

    /** Returns what serves a protocol's ports, for it and for those that share them. */
    private ProtocolService openWithGuests(ProtocolDescriptor owner, ProtocolContext context) {
        ProtocolService all = owner.open(context);
        opened.add(all);
        for (ProtocolDescriptor other : context.protocols().all()) {
            SharedPorts shared = other.sharedPorts().orElse(null);
            if (shared != null && shared.owner().equals(owner.name())) {
                ProtocolService earlier = all;
                ProtocolService guest = other.open(context);
                opened.add(guest);
                all = listener ->
                        new SharedPort(earlier.protocolFor(listener), guest.protocolFor(listener), shared.headers());
            }
        }
        return all;
    }

    /** Frees what the protocols hold outside the heap, once the engine has ended. */
    public void close() {
        opened.forEach(ProtocolService::close);
    }
}
