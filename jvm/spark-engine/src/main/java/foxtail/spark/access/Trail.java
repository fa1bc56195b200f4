package foxtail.spark.access;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** The tables and paths that one execution has named, on their way to the audit log. */
public final class Trail {
  private static final int MAX_NAMES = 1000;
  private static final int MAX_NAME_CHARS = 1000;

  // The execution's thread inherits it, but not the pools' threads that it happens to start.
  private static final ThreadLocal<Trail> CURRENT = new InheritableThreadLocal<>() {
    @Override
    protected Trail childValue(Trail trail) {
      return trail != null && trail.starter == Thread.currentThread() ? trail : null;
    }
  };

  private final Thread starter = Thread.currentThread();
  private final Set<String> known = new HashSet<>();
  private final Consumer<List<String>> report;

  private Trail(Consumer<List<String>> report) {
    this.report = report;
  }

  /** Reports each name once, for the thread that {@code start} creates. */
  public static void follow(Runnable start, Consumer<List<String>> report) {
    CURRENT.set(new Trail(report));
    try {
      start.run();
    } finally {
      CURRENT.remove();
    }
  }

  static void note(Iterable<String> names) {
    Trail trail = CURRENT.get();
    if (trail != null) trail.add(names);
  }

  private synchronized void add(Iterable<String> names) {
    List<String> added = new ArrayList<>();
    for (String name : names) {
      if (known.size() < MAX_NAMES && known.add(name)) {
        added.add(name.substring(0, Math.min(name.length(), MAX_NAME_CHARS)));
      }
    }
    if (!added.isEmpty()) report.accept(added);
  }
}
