package foxtail.spark;

import java.util.HashMap;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.util.TaskCompletionListener;

/** The native memory that each running task of this JVM holds, in all of its pipelines. */
final class TaskShares {
  private static final Map<Long, Long> heldByTask = new HashMap<>();
  private static final Map<Long, Long> peakByTask = new HashMap<>();
  private static long total;

  private TaskShares() {}

  /** Counts the task among those that share the memory, until it ends; its metrics get its peak. */
  static void enter(TaskContext context) {
    long task = context.taskAttemptId();
    synchronized (TaskShares.class) {
      if (heldByTask.putIfAbsent(task, 0L) != null) return;
    }
    context.addTaskCompletionListener(
        (TaskCompletionListener) ended -> ended.taskMetrics().incPeakExecutionMemory(leave(task)));
  }

  /**
   * Takes all of the bytes or none. A task gets up to an equal part of the pool, and half of that
   * even while tasks that came before it hold the rest.
   */
  static synchronized boolean take(long task, long bytes, long limit, long pool) {
    long held = heldByTask.get(task) + bytes;
    long part = pool / heldByTask.size();
    if (held > Math.min(limit, part) || (held > part / 2 && bytes > pool - total)) return false;
    heldByTask.put(task, held);
    peakByTask.merge(task, held, Math::max);
    total += bytes;
    return true;
  }

  static synchronized void giveBack(long task, long bytes) {
    if (heldByTask.computeIfPresent(task, (id, held) -> held - bytes) != null) total -= bytes;
  }

  /** Half of the memory that Spark's settings allow this JVM beside its heap. */
  static long overheadPool() {
    SparkConf conf = SparkEnv.get().conf();
    String role =
        SparkEnv.get().executorId().equals("driver") ? "spark.driver." : "spark.executor.";
    if (conf.contains(role + "memoryOverhead")) return size(conf, role + "memoryOverhead", "") / 2;
    double factor = conf.getDouble(role + "memoryOverheadFactor", 0.1);
    long byFactor = (long) (factor * size(conf, role + "memory", "1g"));
    return Math.max(size(conf, role + "minMemoryOverhead", "384m"), byFactor) / 2;
  }

  private static long size(SparkConf conf, String name, String otherwise) {
    return JavaUtils.byteStringAsMb(conf.get(name, otherwise)) << 20;
  }

  /** Returns the most that it has held. */
  private static synchronized long leave(long task) {
    total -= heldByTask.remove(task);
    Long peak = peakByTask.remove(task);
    return peak == null ? 0 : peak;
  }
}
