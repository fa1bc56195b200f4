package foxtail.client;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;

/**
 * Calls one gateway, or several that share a database. Thread-safe, with nothing to close.
 *
 * <p>A gateway gets all requests until it fails, and then the next one does. A request that fails
 * throws {@link FoxtailException}.
 */
public final class Client {
  private static final int LOG_PAGE_LINES = 1000;

  private final Transport transport;

  private Client(Builder options) {
    transport = new Transport(options);
  }

  /** Each URL is like {@code http://localhost:10099}. */
  public static Builder builder(String... urls) {
    return new Builder(List.of(urls));
  }

  /**
   * Queues the job once, however many tries that takes.
   *
   * <p>After an exception the job may be queued all the same. Look it up by {@link
   * FoxtailException#batchId}, or submit it again with that id.
   */
  public Batch submit(BatchRequest request) {
    String id = request.chooseId();
    try {
      return new Batch(transport.call(new Request("POST", "batches").body(request.encode(id))));
    } catch (FoxtailException e) {
      throw e.forBatch(id);
    }
  }

  public Batch getBatch(String id) {
    return Wait.forever(timeout -> getBatch(id, transport.startWait(timeout)));
  }

  /** Returns one page. */
  public List<Batch> listBatches(BatchQuery query) {
    List<Batch> page = new ArrayList<>();
    for (JsonNode batch : transport.call(query.request()).path("batches"))
      page.add(new Batch(batch));
    return List.copyOf(page);
  }

  /** At most {@code size} lines from line {@code start}. -1 reads on from the server's cursor. */
  public List<String> log(String id, long start, int size) {
    return Wait.forever(timeout -> log(id, start, size, transport.startWait(timeout)));
  }

  public Batch followLog(String id, Consumer<String> onLine) {
    return Wait.forever(timeout -> followLog(id, onLine, timeout));
  }

  /** As {@link #await}, and meanwhile passes each line of the log to {@code onLine}. */
  public Batch followLog(String id, Consumer<String> onLine, Duration timeout)
      throws TimeoutException {
    Wait wait = transport.startWait(timeout);
    long start = 0;
    while (true) {
      // The state is read first: only a log that is read after the end is complete.
      Batch batch = getBatch(id, wait);
      for (List<String> lines; !(lines = log(id, start, LOG_PAGE_LINES, wait)).isEmpty();) {
        start += lines.size();
        lines.forEach(onLine);
        if (!batch.state().ended()) wait.check(batch);
      }
      if (batch.state().ended()) return batch;
      wait.pause(batch);
    }
  }

  public Batch await(String id) {
    return Wait.forever(timeout -> await(id, timeout));
  }

  /** Returns the batch once it has ended, in any way. After a timeout it goes on. */
  public Batch await(String id, Duration timeout) throws TimeoutException {
    Wait wait = transport.startWait(timeout);
    while (true) {
      Batch batch = getBatch(id, wait);
      if (batch.state().ended()) return batch;
      wait.pause(batch);
    }
  }

  /** Returns the batch as it is afterwards. It may have ended first, or be still stopping. */
  public Batch cancel(String id) {
    transport.call(new Request("DELETE", "batches", id));
    return getBatch(id);
  }

  public Session openSession() {
    return openSession(Map.of());
  }

  /** Returns once the session has an engine. */
  public Session openSession(Map<String, String> conf) {
    Request request = new Request("POST", "sessions").body(Body.json(Map.of("configs", conf)));
    JsonNode answer = transport.call(request.repeatable(false));
    return new Session(transport, answer.path("identifier").asText());
  }

  private Batch getBatch(String id, Wait wait) throws TimeoutException {
    return new Batch(transport.call(new Request("GET", "batches", id), wait));
  }

  private List<String> log(String id, long start, int size, Wait wait) throws TimeoutException {
    Request request = new Request("GET", "batches", id, "localLog");
    request.query("from", start).query("size", size).repeatable(start >= 0);
    List<String> lines = new ArrayList<>();
    for (JsonNode line : transport.call(request, wait).path("logRowSet")) lines.add(line.asText());
    return List.copyOf(lines);
  }

  /** A client's options. */
  public static final class Builder {
    final List<String> urls;
    Supplier<String> authorization;
    Retry retry = Retry.DEFAULT;
    Duration timeout = Duration.ofSeconds(60);
    Duration engineTimeout = Duration.ofMinutes(10);
    SSLContext sslContext;
    Clock clock = new Clock();

    private Builder(List<String> urls) {
      this.urls = urls;
    }

    public Builder user(String user, String password) {
      if (user.contains(":"))
        throw new IllegalArgumentException("A user's name cannot have a colon");
      byte[] pair =
          (user + ":" + Objects.requireNonNull(password)).getBytes(StandardCharsets.UTF_8);
      authorization = () -> "Basic " + Base64.getEncoder().encodeToString(pair);
      return this;
    }

    /** A bearer token, in place of a user and a password. */
    public Builder token(String token) {
      bearer(token);
      return token(() -> token);
    }

    /** As {@link #token(String)}, but asks for the current one before each request. */
    public Builder token(Supplier<String> token) {
      Objects.requireNonNull(token);
      authorization = () -> bearer(token.get());
      return this;
    }

    public Builder retry(Retry retry) {
      this.retry = Objects.requireNonNull(retry);
      return this;
    }

    /** A gateway that takes this long to answer has failed. */
    public Builder timeout(Duration timeout) {
      this.timeout = positive(timeout);
      return this;
    }

    /** The timeout of requests that are never repeated, which may wait for an engine. */
    public Builder engineTimeout(Duration timeout) {
      engineTimeout = positive(timeout);
      return this;
    }

    /** Trusts only the authorities in a PEM file, for https. */
    public Builder caFile(Path file) {
      return sslContext(Trust.only(file));
    }

    public Builder sslContext(SSLContext sslContext) {
      this.sslContext = sslContext;
      return this;
    }

    public Builder clock(Clock clock) {
      this.clock = Objects.requireNonNull(clock);
      return this;
    }

    public Client build() {
      return new Client(this);
    }

    // HttpRequest would refuse a malformed one too, but quote it.
    private static String bearer(String token) {
      if (!token.strip().matches("[!-~]+"))
        throw new IllegalArgumentException("A token must be one word of ASCII, without 'Bearer'");
      return "Bearer " + token.strip();
    }

    private static Duration positive(Duration timeout) {
      if (timeout.isNegative() || timeout.isZero())
        throw new IllegalArgumentException("A timeout must be positive");
      return timeout;
    }
  }
}
