package foxtail.spark.engine;

import com.fasterxml.jackson.databind.JsonNode;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;
import org.apache.spark.connect.proto.ExecutePlanResponse;
import org.apache.spark.connect.proto.ExecutePlanResponse.ArrowBatch;
import org.apache.spark.sql.connect.config.Connect;
import org.apache.spark.sql.connect.execution.ExecuteResponseObserver;
import org.apache.spark.sql.connect.service.ExecuteHolder;
import org.sparkproject.connect.protobuf.Any;
import org.sparkproject.connect.protobuf.ByteString;
import org.sparkproject.connect.protobuf.UnknownFieldSet;
import org.sparkproject.connect.protobuf.UnsafeByteOperations;

/**
 * The replies of one execution, for its own thread. Spark would queue any number of them in the
 * heap; this waits while a few are still unsent.
 */
final class Replies {
  // Spark has no such fields; src/engines/spark/notes.h describes them.
  static final int TABLES_FIELD = 9001;
  private static final int REPORT_FIELD = 9002;
  private static final int WINDOW = 6;
  private static final long LONGEST_PAUSE_MILLIS = 64;

  private final ExecuteHolder execution;
  private final ExecuteResponseObserver<ExecutePlanResponse> queue;
  private final Field produced;
  private final Method forget;
  private final boolean relayed;
  private long rowsSent;

  Replies(ExecuteHolder execution) throws ReflectiveOperationException {
    this.execution = execution;
    queue = execution.responseObserver();
    produced = ExecuteResponseObserver.class.getDeclaredField("lastProducedIndex");
    produced.setAccessible(true);
    forget = ExecuteResponseObserver.class.getDeclaredMethod(
        "removeResponsesUntilIndex", long.class, boolean.class);
    forget.setAccessible(true);
    relayed = Sessions.isRelayed(execution.sessionHolder().key());
  }

  void send(ExecutePlanResponse reply) {
    queue.onNext(reply);
  }

  void send(JsonNode note) {
    Any.Builder extension = Any.newBuilder()
                                .setTypeUrl(Commands.JSON)
                                .setValue(UnsafeByteOperations.unsafeWrap(Json.write(note)));
    send(ExecutePlanResponse.newBuilder().setExtension(extension).build());
  }

  /** A reply that is for the gateway, even in a relayed execution. */
  static ExecutePlanResponse note(int number, List<ByteString> values) {
    UnknownFieldSet.Field.Builder field = UnknownFieldSet.Field.newBuilder();
    values.forEach(field::addLengthDelimited);
    UnknownFieldSet fields = UnknownFieldSet.newBuilder().addField(number, field.build()).build();
    return ExecutePlanResponse.newBuilder().setUnknownFields(fields).build();
  }

  /** Any thread may call this. It never waits, and does nothing once the execution is over. */
  void report(JsonNode report) {
    queue.tryOnNext(note(REPORT_FIELD, List.of(ByteString.copyFrom(Json.write(report)))));
  }

  /** Tells the gateway that one batch is left, so that it may wait for the end. */
  void announceLast() {
    if (!relayed) send(Json.object().put("last", true));
  }

  void send(Batch batch) throws InterruptedException, ReflectiveOperationException {
    byte[] bytes = batch.bytes();
    int chunkBytes = chunkBytes();
    int chunks = (bytes.length - 1) / chunkBytes + 1;
    for (int i = 0; i < chunks; i++) {
      int from = i * chunkBytes;
      ArrowBatch.Builder part = ArrowBatch.newBuilder()
                                    .setRowCount(batch.rows())
                                    .setStartOffset(rowsSent)
                                    .setData(UnsafeByteOperations.unsafeWrap(
                                        bytes, from, Math.min(chunkBytes, bytes.length - from)));
      if (execution.resultChunkingEnabled()) part.setChunkIndex(i).setNumChunksInBatch(chunks);
      awaitRoom();
      send(ExecutePlanResponse.newBuilder().setArrowBatch(part).build());
    }
    rowsSent += batch.rows();
  }

  private int chunkBytes() {
    if (!execution.resultChunkingEnabled()) return Integer.MAX_VALUE;
    int most = (int) (long) execution.session().conf().get(
        Connect.CONNECT_SESSION_RESULT_CHUNKING_MAX_CHUNK_SIZE());
    int preferred = (int) execution.preferredArrowChunkSize().getOrElse(() -> (Object) most);
    return preferred >= 1024 ? Math.min(preferred, most) : most;
  }

  // Spark's sender signals nothing when it takes a reply.
  private void awaitRoom() throws InterruptedException, ReflectiveOperationException {
    synchronized (queue.responseLock()) {
      for (long pause = 1; produced.getLong(queue) - queue.highestConsumedIndex() >= WINDOW;
          pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
        queue.responseLock().wait(pause);
      }
      // Sent replies are kept for a client that reattaches, which the gateway never does.
      if (!relayed) forget.invoke(queue, queue.highestConsumedIndex(), true);
    }
  }
}
