package foxtail.spark.engine;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.ExceptionFailure;
import org.apache.spark.ExecutorLostFailure;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkThrowable;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.scheduler.SparkListenerTaskEnd;

/**
 * What one statement's finished tasks have cost. Its memory is that of its hungriest stage: the sum
 * of the highest peaks among the stage's tasks, of as many as the engine runs at once. Unlike a
 * sample, that does not depend on how many cores the neighbours left it. Thread-safe.
 */
final class Usage {
  /** In the words of the JVM, the accelerator, Spark's executors, Kubernetes and YARN. */
  private static final Pattern OUT_OF_MEMORY = Pattern.compile("OutOfMemoryError"
      + "|out of native memory|exited with code 52\\b|OOM|exceeding (physical |virtual )?memory");
  private static final String NO_ROOM_FOR_JOIN = "_LEGACY_ERROR_TEMP_2106";

  private static final class Stage {
    final PriorityQueue<Long> highestPeaks = new PriorityQueue<>();
    long memory;
  }

  private final SparkContext context;
  private final Map<Integer, Stage> stages = new HashMap<>();
  private long memory;
  private long bytesRead;
  private boolean lastFailureWasOfMemory;

  Usage(SparkContext context) {
    this.context = context;
  }

  synchronized void beginStage(int id) {
    stages.put(id, new Stage());
  }

  synchronized void endStage(int id) {
    stages.remove(id);
  }

  /** Ignores the tasks of other statements. */
  synchronized void add(SparkListenerTaskEnd task) {
    Stage stage = stages.get(task.stageId());
    if (stage == null) return;
    if (task.reason() instanceof ExecutorLostFailure lost) {
      lastFailureWasOfMemory = OUT_OF_MEMORY.matcher(lost.toErrorString()).find();
    } else if (task.reason() instanceof ExceptionFailure failure) {
      lastFailureWasOfMemory = failure.className().equals("foxtail.spark.NativeException")
          && OUT_OF_MEMORY.matcher(failure.description()).find();
    }
    TaskMetrics metrics = task.taskMetrics();
    if (metrics == null) return;
    bytesRead += metrics.inputMetrics().bytesRead();
    // Operators report the first, the accelerator's too; the memory manager, the others.
    long peak = Math.max(metrics.peakExecutionMemory(),
        metrics.peakOnHeapExecutionMemory() + metrics.peakOffHeapExecutionMemory());
    if (peak == 0) return;
    stage.highestPeaks.add(peak);
    stage.memory += peak;
    int slots =
        context.maxNumConcurrentTasks(context.resourceProfileManager().defaultResourceProfile());
    if (stage.highestPeaks.size() > Math.max(slots, 1)) stage.memory -= stage.highestPeaks.remove();
    memory = Math.max(memory, stage.memory);
  }

  synchronized ObjectNode describe() {
    return Json.object().put("memory", memory).put("read", bytesRead);
  }

  /** Whether the statement has failed for want of memory. */
  synchronized boolean explains(Throwable failure) {
    return lastFailureWasOfMemory
        || ExceptionUtils.getThrowableList(failure).stream().anyMatch(Usage::isOfMemory);
  }

  private static boolean isOfMemory(Throwable failure) {
    return failure instanceof OutOfMemoryError
        || (failure instanceof SparkThrowable known
            && NO_ROOM_FOR_JOIN.equals(known.getCondition()));
  }
}
