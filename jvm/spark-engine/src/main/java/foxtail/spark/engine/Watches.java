package foxtail.spark.engine;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.ui.SparkListenerSQLAdaptiveExecutionUpdate;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart;
import org.apache.spark.util.ThreadUtils;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Hands Spark's events to the running statements that they are about. It has a queue of its own,
 * so that a statement which waits for its last events does not wait for the Spark UI. Thread-safe.
 */
final class Watches extends SparkListener {
  private static final long REPORT_MILLIS = 1000;
  private static final long FLUSH_MILLIS = 1000; // A full queue drops events.

  private static final Map<String, Watch> BY_JOB_TAG = new ConcurrentHashMap<>();

  private record Flush(CountDownLatch reached) implements SparkListenerEvent {
    @Override
    public boolean logEvent() {
      return false;
    }
  }

  private Watches() {}

  static void start(SparkContext context) {
    context.listenerBus().addToQueue(new Watches(), "foxtail");
    ThreadUtils.newDaemonSingleThreadScheduledExecutor("foxtail-reports")
        .scheduleWithFixedDelay(()
                                    -> BY_JOB_TAG.values().forEach(Watch::reportNews),
            REPORT_MILLIS, REPORT_MILLIS, TimeUnit.MILLISECONDS);
  }

  static void add(String jobTag, Watch watch) {
    BY_JOB_TAG.put(jobTag, watch);
  }

  static void remove(String jobTag) {
    BY_JOB_TAG.remove(jobTag);
  }

  /**
   * Waits until the events so far have been handed on. Spark posts a task's before its job ends.
   */
  static void flush(SparkContext context) {
    if (context.isStopped()) return;
    Flush flush = new Flush(new CountDownLatch(1));
    context.listenerBus().post(flush);
    try {
      flush.reached().await(FLUSH_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void onStageSubmitted(SparkListenerStageSubmitted stage) {
    if (stage.properties() == null) return;
    for (Watch watch :
        tagged(Arrays.asList(stage.properties().getProperty("spark.job.tags", "").split(",")))) {
      watch.usage().beginStage(stage.stageInfo().stageId());
    }
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd task) {
    BY_JOB_TAG.values().forEach(watch -> watch.usage().add(task));
  }

  @Override
  public void onStageCompleted(SparkListenerStageCompleted stage) {
    BY_JOB_TAG.values().forEach(watch -> watch.usage().endStage(stage.stageInfo().stageId()));
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    if (event instanceof Flush flush) {
      flush.reached().countDown();
    } else if (event instanceof SparkListenerSQLExecutionStart start) {
      if (start.physicalPlanDescription().isEmpty()) return; // It could not be planned.
      for (Watch watch : tagged(List.copyOf(CollectionConverters.asJava(start.jobTags())))) {
        watch.plans().begin(
            start.executionId(), SQLExecution.getQueryExecution(start.executionId()));
      }
    } else if (event instanceof SparkListenerSQLAdaptiveExecutionUpdate update) {
      BY_JOB_TAG.values().forEach(watch -> watch.plans().change(update.executionId()));
    } else if (event instanceof SparkListenerSQLExecutionEnd end) {
      BY_JOB_TAG.values().forEach(watch -> watch.plans().end(end.executionId(), end.qe()));
    }
  }

  private static List<Watch> tagged(List<String> jobTags) {
    return jobTags.stream().map(BY_JOB_TAG::get).filter(Objects::nonNull).toList();
  }
}
