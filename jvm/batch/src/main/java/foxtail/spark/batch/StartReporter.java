package foxtail.spark.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.scheduler.SparkListenerApplicationStart;
import org.slf4j.LoggerFactory;
import scala.Option;

/**
 * Tells the gateway that a job's application has started; name it in spark.extraListeners. The file
 * that spark.foxtail.batch.report names appears whole, with two lines: the application's id, and
 * its web UI's URL or nothing. A later context of the job replaces it. Failures are only logged.
 */
public final class StartReporter extends SparkListener {
  private static final long POLL_MILLIS = 20;

  private final String file;
  private String unreportedId; // Guarded by this.

  public StartReporter(SparkConf conf) {
    file = conf.get("spark.foxtail.batch.report", "");
  }

  @Override
  public synchronized void onApplicationStart(SparkListenerApplicationStart event) {
    if (file.isEmpty() || event.appId().isEmpty()) {
      return;
    }
    unreportedId = event.appId().get();
    // Only the context knows the URL, and its constructor may yet wait long for executors. Other
    // listeners share this thread.
    Thread waiter = new Thread(this::awaitContext, "foxtail-start-reporter");
    waiter.setDaemon(true);
    waiter.start();
  }

  @Override
  public synchronized void onApplicationEnd(SparkListenerApplicationEnd event) {
    report(); // Stopping waits for listeners, so even the shortest job is reported.
  }

  private synchronized void awaitContext() {
    try {
      while (unreportedId != null && SparkContext$.MODULE$.getActive().isEmpty()) {
        wait(POLL_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    report();
  }

  private void report() {
    if (unreportedId == null) {
      return;
    }
    try {
      byte[] report = (unreportedId + '\n' + url() + '\n').getBytes(UTF_8);
      Path target = Paths.get(file);
      if (Files.exists(target)) { // A job under another account can create nothing in its folder.
        Files.write(target, report);
      } else {
        Path draft = Paths.get(file + ".tmp");
        Files.write(draft, report);
        Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
      }
    } catch (IOException | RuntimeException e) {
      LoggerFactory.getLogger(StartReporter.class).warn("Cannot write " + file + ": " + e);
    }
    unreportedId = null;
  }

  private static String url() {
    Option<SparkContext> context = SparkContext$.MODULE$.getActive();
    Option<String> url = context.isEmpty() ? Option.empty() : context.get().uiWebUrl();
    return url.isEmpty() ? "" : url.get();
  }
}
