package foxtail.spark.metastore;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;

/**
 * The metastore that Spark engines share. Its one argument is HOME/spark. Standard input is the
 * listening socket, and descriptor 3 is a pipe that ends when the gateway does.
 */
public final class MetastoreMain {
  private static final int LOCK_PATIENCE_MILLIS = 30_000;
  private static final int LOCK_PAUSE_MILLIS = 50;

  private static FileChannel lock; // Held until the process ends.
  private static volatile Calls calls;

  private MetastoreMain() {}

  public static void main(String[] arguments) {
    try {
      ServerSocketChannel listener = (ServerSocketChannel) System.inheritedChannel();
      new Thread(MetastoreMain::stopWithGateway, "lifeline").start();
      useSimpleLogging();
      Path home = folderNamed(arguments[0]);
      Path folder = home.resolve("metastore");
      awaitLock(folder.resolve("lock"));
      calls = new Calls(home);
      Server server = new Server(calls.service(), new Encryption());
      Files.write(folder.resolve("ready"), new byte[0]);
      log("Serving " + listener.getLocalAddress());
      server.serve(listener);
    } catch (Throwable failure) {
      failure.printStackTrace();
      // The gateway quotes the end of the log.
      for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
        log(cause.toString().lines().findFirst().orElse(""));
      }
      Runtime.getRuntime().halt(1);
    }
  }

  static void log(String message) {
    System.err.println(Instant.now() + " " + message);
  }

  private static Path folderNamed(String name) throws IOException {
    boolean ascii = StandardCharsets.US_ASCII.newEncoder().canEncode(name);
    if (!ascii && !"UTF-8".equals(System.getProperty("sun.jnu.encoding"))) {
      throw new IOException("The path " + name + " is not ASCII, and needs the locale C.UTF-8");
    }
    if (!Files.isDirectory(Path.of(name))) {
      throw new IOException("Java cannot find " + name + ". Its path must be valid UTF-8");
    }
    return Path.of(name);
  }

  /** Log4j's own implementation is slow to start. */
  private static void useSimpleLogging() {
    System.setProperty("log4j.provider", "org.apache.logging.log4j.simple.internal.SimpleProvider");
    System.setProperty("org.apache.logging.log4j.simplelog.level", "ERROR");
    System.setProperty("org.apache.logging.log4j.simplelog.showdatetime", "true");
  }

  private static void awaitLock(Path file) throws IOException, InterruptedException {
    lock = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    for (int waited = 0; lock.tryLock() == null; waited += LOCK_PAUSE_MILLIS) {
      if (waited >= LOCK_PATIENCE_MILLIS) {
        throw new IOException("Another metastore still holds " + file);
      }
      Thread.sleep(LOCK_PAUSE_MILLIS);
    }
  }

  private static void stopWithGateway() {
    try (InputStream lifeline = new FileInputStream("/proc/self/fd/3")) {
      lifeline.transferTo(OutputStream.nullOutputStream());
      if (calls != null) {
        calls.stop();
      }
    } catch (IOException e) {
      log("Cannot watch the gateway: " + e);
    } finally {
      // Unlike halt, exit writes the class-data archive, if one was asked for.
      System.exit(0);
    }
  }
}
