package dev.braidmq.admin.routing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.engine.value.Roster;
import dev.braidmq.net.http.HttpStream;
import java.io.ByteArrayOutputStream;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** A body of fixed text and long lists, of which only one slice is ever in memory. */
public final class Document implements HttpStream {
    private static final int PIECE_BYTES = 64 << 10;

    private interface Section {
        /** Writes some more, and says whether that was all. */
        CompletableFuture<Boolean> write();
    }

    private final AdminContext context;
    private final ArrayDeque<Section> sections = new ArrayDeque<>();
    private final ByteArrayOutputStream piece = new ByteArrayOutputStream();
    private int rowCount;

    public Document(AdminContext context) {
        this.context = context;
    }

    public Document text(String text) {
        return text(() -> text);
    }

    /** Adds text that is made when its turn comes. */
    public Document text(Supplier<String> text) {
        sections.add(() -> {
            piece.writeBytes(text.get().getBytes(UTF_8));
            return completedFuture(true);
        });
        return this;
    }

    public Document array(Roster<? extends JsonNode> rows) {
        return text("[").rows(rows.map(Json::write), ",\n", true).text("]");
    }

    /** Adds an object that has an array as one more field. */
    public Document objectWith(ObjectNode object, String field, Roster<? extends JsonNode> rows) {
        String fields = new String(Json.write(object), UTF_8);
        return text(fields.substring(0, fields.length() - 1) + ",\"" + field + "\":")
                .array(rows)
                .text("}");
    }

    /** Adds rows. With exact ages, it waits for the disk wherever one would be only an estimate. */
    public Document rows(Roster<byte[]> rows, String separator, boolean exactAges) {
        RosterScan<byte[]> scan = new RosterScan<>(context, rows, exactAges);
        byte[] between = separator.getBytes(UTF_8);
        RosterScan.Visitor<byte[]> append = (index, row) -> {
            piece.write(between, 0, rowCount++ == 0 ? 0 : between.length);
            piece.writeBytes(row);
        };
        sections.add(() -> {
            rowCount = 0;
            return completedFuture(true);
        });
        sections.add(() -> scan.slice(append, () -> piece.size() >= PIECE_BYTES).thenApply(sliced -> scan.isDone()));
        return this;
    }

    /** Returns how many rows the latest list has had. */
    int rowCount() {
        return rowCount;
    }

    public Response asJson() {
        return Response.streamed(Response.JSON, this);
    }

    @Override
    public CompletableFuture<Optional<byte[]>> next() {
        Section section = sections.peek();
        if (section == null) {
            return completedFuture(piece.size() == 0 ? Optional.empty() : take());
        }
        return section.write().thenCompose(ended -> {
            if (ended) {
                sections.remove();
            }
            return ended && piece.size() < PIECE_BYTES ? next() : completedFuture(take());
        });
    }

    private Optional<byte[]> take() {
        byte[] bytes = piece.toByteArray();
        piece.reset();
        return Optional.of(bytes);
    }
}
