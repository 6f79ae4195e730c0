package dev.braidmq.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.amqp.wire.Methods;
import dev.braidmq.store.Store;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.FileKind;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Makes the files of a small broker that crashed: some of every kind, and records after the last checkpoint. */
final class SampleFolder {
    static final int SEGMENT_BYTES = 4096;

    private static final int TICKS_TO_RECLAIM = 250;

    private SampleFolder() {}

    static Map<String, byte[]> make() throws IOException {
        try (Server server = new Server()) {
            SimulatedDisk disk = server.start(SEGMENT_BYTES);
            try (Client client = server.connect().logIn()) {
                step(server, client, () -> {});
                step(server, client, () -> Topology.declare(client));
                step(server, client, () -> Topology.queue(client, "filler", Map.of()));
                for (int round = 0; round < 6; round++) {
                    work(server, client, round == 5 ? EngineRig.PART_BYTES + 1 : 1);
                    step(server, client, () -> Topology.publish(client, "", "filler", EngineRig.PART_BYTES));
                }
                step(server, client, () -> delete(client, "filler"));
                for (int tick = 0; tick < TICKS_TO_RECLAIM; tick++) {
                    server.advance(Store.TICK_MILLIS);
                }
                step(server, client, () -> Topology.queue(client, "late", Map.of()));
                work(server, client, EngineRig.PART_BYTES + 1);
                step(server, client, () -> delete(client, "late"));
                assertThat(client.channelsClosed).isZero();
                Map<String, byte[]> files = Disks.filesOf(disk);
                files.keySet().removeIf(FileKind.SPARE::matches);
                for (FileKind kind : List.of(FileKind.SEGMENT, FileKind.PACK, FileKind.INDEX, FileKind.CHECKPOINT)) {
                    assertThat(files.keySet()).anyMatch(kind::matches);
                }
                return files;
            } finally {
                server.stop();
            }
        }
    }

    private static void work(Server server, Client client, int bodyBytes) throws IOException {
        step(server, client, () -> Topology.publish(client, "all", "a", bodyBytes));
        step(server, client, () -> Topology.publish(client, "later", "b", 1));
        for (int requeue = 1; requeue >= 0; requeue--) {
            int flags = 1 | requeue << 1;
            step(server, client, () -> Topology.get(client, "quorum"));
            step(
                    server,
                    client,
                    () -> client.out
                            .method(Client.CHANNEL, Methods.BASIC_NACK)
                            .longInt(0)
                            .octet(flags)
                            .end());
        }
    }

    private static void delete(Client client, String queue) {
        client.about(Client.CHANNEL, Methods.QUEUE_DELETE, queue).octet(0).end();
    }

    /** One request at a time, so that the files are the same in every run and a kept input means the same edit. */
    private static void step(Server server, Client client, Runnable request) throws IOException {
        server.advance(0);
        request.run();
        assertThat(client.roundTrip()).isTrue();
        server.advance(Store.TICK_MILLIS);
    }
}
