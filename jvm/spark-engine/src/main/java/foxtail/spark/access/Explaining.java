package foxtail.spark.access;

/**
 * Marks a thread that shows a plan to its user. A plan would give away the text of filters and
 * masks, and the names of hidden files.
 */
public final class Explaining {
  private static final ThreadLocal<Boolean> ACTIVE = ThreadLocal.withInitial(() -> false);

  private Explaining() {}

  public static void during(Runnable work) {
    boolean earlier = ACTIVE.get();
    ACTIVE.set(true);
    try {
      work.run();
    } finally {
      ACTIVE.set(earlier);
    }
  }

  static boolean active() {
    return ACTIVE.get();
  }
}
