package foxtail.spark.engine;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.SimpleFutureAction;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.execution.CollectLimitExec;
import org.apache.spark.sql.execution.CommandResultExec;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.util.ThreadUtils;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;
import scala.runtime.BoxedUnit;

/**
 * Sends a query's rows in order, with flat memory whatever their number. Tasks never wait for the
 * client: they hand their batches to a spool. Partitions are computed in waves, so that a client
 * which stops reading also stops the work.
 */
final class ResultStream {
  private static final long READ_AHEAD_BYTES = 256L << 20;
  private static final int FIRST_WAVE_PER_CORE = 4;
  private static final int WAVE_GROWTH = 8;

  private QueryExecution query;
  private long rowsLeft = Long.MAX_VALUE;
  private final BatchEncoder encoder;
  private final Replies replies;
  private final Watch watch;
  private boolean sentAny;
  private Batch held;

  ResultStream(Dataset<Row> query, BatchEncoder encoder, Replies replies, Watch watch) {
    this.query = query.queryExecution();
    this.encoder = encoder;
    this.replies = replies;
    this.watch = watch;
  }

  /** Calls {@code planned} once the session's settings can no longer affect the result. */
  void run(Runnable planned) throws Exception {
    InternalRow[] rows = rowsAtHand();
    if (rows == null) {
      LargeLimit limit = LargeLimit.of(query.analyzed());
      if (limit != null) {
        query = Dataset.ofRows(query.sparkSession(), limit.unlimited(), query.shuffleCleanupMode())
                    .queryExecution();
        rowsLeft = limit.rows();
      }
      rows = SQLExecution.withNewExecutionId(query, Option.apply("collect"), () -> {
        if (hasSmallLimit(query.sparkPlan())) return query.executedPlan().executeCollect();
        RDD<InternalRow> partitions = query.executedPlan().execute();
        try {
          stream(partitions, planned);
        } catch (Exception e) {
          Platform.throwException(e);
        }
        return new InternalRow[0];
      });
    }
    planned.run();
    encoder.encode(CollectionConverters.asScala(List.of(rows).iterator()), this::sendHeld);
    if (held == null && sentAny) return;
    replies.announceLast();
    replies.send(held == null ? encoder.empty() : held);
  }

  private void sendHeld(Batch next) throws Exception {
    if (held != null) replies.send(held);
    held = next;
  }

  /** Null if they need a job. */
  private InternalRow[] rowsAtHand() {
    SparkPlan plan = query.executedPlan();
    InternalRow constants = constants();
    if (constants != null) return new InternalRow[] {constants};
    return plan instanceof LocalTableScanExec || plan instanceof CommandResultExec
        ? plan.executeCollect()
        : null;
  }

  // Pools and tools send SELECT 1 and SELECT current_database() all day. Spark would run a job for
  // each, and wait for a free executor.
  private InternalRow constants() {
    if (!(query.optimizedPlan() instanceof Project project
            && project.child() instanceof OneRowRelation)) {
      return null;
    }
    List<Object> values = new ArrayList<>();
    for (NamedExpression column : CollectionConverters.asJava(project.projectList())) {
      if (!(column instanceof Alias alias && alias.child() instanceof Literal literal)) return null;
      values.add(literal.value());
    }
    return new GenericInternalRow(values.toArray());
  }

  // For these, Spark's own way reads as few partitions as it can.
  private static boolean hasSmallLimit(SparkPlan plan) {
    int limit = plan instanceof CollectLimitExec first  ? first.limit()
        : plan instanceof TakeOrderedAndProjectExec top ? top.limit()
                                                        : -1;
    return limit >= 0 && limit <= LargeLimit.SMALL;
  }

  private void stream(RDD<InternalRow> rows, Runnable planned) throws Exception {
    SparkContext context = rows.sparkContext();
    int count = rows.getNumPartitions();
    // Where no task is ever run twice, its first rows need not wait for its last.
    boolean retries = !context.master().matches("local(\\[[^,]*])?");
    SimpleFutureAction<Object> wave = null;
    try (Spool spool = SpoolEndpoint.open(count, retries)) {
      int submitted = 0;
      while (!spool.finished() && rowsLeft > 0) {
        if (submitted < count && spool.completedPartitions() == submitted
            && spool.unreadBytes() < READ_AHEAD_BYTES) {
          int end = (int) Math.min(count, submitted + nextWave(context, spool, submitted));
          wave = submit(rows, submitted, end, spool);
          submitted = end;
          planned.run();
        }
        Batch batch = spool.next(submitted);
        if (batch == null) continue;
        if (!sentAny) watch.reportFinalPlan();
        replies.send(batch.first(rowsLeft));
        rowsLeft -= batch.rows();
        sentAny = true;
      }
    } finally {
      if (wave != null && !wave.isCompleted()) wave.cancel();
    }
  }

  private static long nextWave(SparkContext context, Spool spool, int submitted) {
    long least = (long) FIRST_WAVE_PER_CORE * context.defaultParallelism();
    long fitting = READ_AHEAD_BYTES * submitted / Math.max(1, spool.totalBytes());
    return Math.max(least, Math.min(fitting, (long) WAVE_GROWTH * submitted));
  }

  private SimpleFutureAction<Object> submit(RDD<InternalRow> rows, int from, int to, Spool spool) {
    List<Object> partitions = new ArrayList<>();
    for (int i = from; i < to; i++) partitions.add(i);
    SimpleFutureAction<Object> job =
        rows.sparkContext().submitJob(rows, new SpoolTask(spool.id(), encoder),
            CollectionConverters.asScala(partitions).toSeq(), (index, attempt) -> {
              spool.complete(from + (int) index, attempt);
              return BoxedUnit.UNIT;
            }, () -> null);
    job.onComplete(outcome -> {
      if (outcome.isFailure()) spool.fail(outcome.failed().get());
      return null;
    }, ThreadUtils.sameThread());
    return job;
  }
}
