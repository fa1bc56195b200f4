package foxtail.client;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** HTTP, with failover and retries. Thread-safe. */
final class Transport {
  private static final Set<Integer> PASSING_STATUSES = Set.of(429, 502, 503, 504);
  private static final Duration MAX_CONNECT_TIME = Duration.ofSeconds(10);
  // The last poll of a wait comes as the wait ends, and still needs time for its answer.
  private static final Duration MIN_POLL_TIME = Duration.ofSeconds(1);

  private final List<String> gateways = new ArrayList<>();
  private final Supplier<String> authorization;
  private final Retry retry;
  private final Duration timeout;
  private final Duration engineTimeout;
  private final Clock clock;
  private final HttpClient http;
  private volatile int current;

  Transport(Client.Builder options) {
    if (options.urls.isEmpty())
      throw new IllegalArgumentException("At least one gateway's URL is needed");
    for (String url : options.urls) gateways.add(checked(url));
    authorization = options.authorization;
    retry = options.retry;
    timeout = options.timeout;
    engineTimeout = options.engineTimeout;
    clock = options.clock;
    HttpClient.Builder builder = HttpClient.newBuilder()
                                     .version(HttpClient.Version.HTTP_1_1)
                                     .proxy(HttpClient.Builder.NO_PROXY)
                                     .connectTimeout(Wait.min(timeout, MAX_CONNECT_TIME));
    if (options.sslContext != null) builder.sslContext(options.sslContext);
    http = builder.build();
  }

  Wait startWait(Duration limit) {
    return new Wait(clock, limit);
  }

  JsonNode call(Request request) {
    return Wait.forever(limit -> call(request, startWait(limit)));
  }

  /** Returns the answer's JSON. Stops trying when {@code wait} runs out. */
  JsonNode call(Request request, Wait wait) throws TimeoutException {
    int count = gateways.size();
    int at = current;
    for (long tries = 1;; tries++) {
      Attempt attempt = new Attempt(request.body);
      FoxtailException failure;
      try {
        HttpResponse<byte[]> response =
            attempt.send(http, prepare(gateways.get(at), request, attempt), limit(request, wait));
        if (response.statusCode() == 200) return parse(response.body());
        failure = refusal(response.statusCode(), response.body());
        if (request.lastingRefusal || !PASSING_STATUSES.contains(response.statusCode()))
          throw failure;
      } catch (IOException e) {
        failure = new FoxtailException("No answer from " + gateways.get(at) + ": " + e, e);
      }
      at = (at + 1) % count;
      current = at;
      if (!request.repeatable && attempt.mayHaveArrived()) throw failure;
      wait.check(failure.getMessage());
      if (tries / count == retry.rounds) throw failure;
      if (tries % count == 0) wait.sleep(retry.pauseAfter((int) (tries / count)));
    }
  }

  /** Closes something. It is no error if that is gone, as it is after a lost answer. */
  void release(Request request) {
    try {
      call(request);
    } catch (FoxtailException e) {
      if (e.status().orElse(0) != 404) throw e;
    }
  }

  private Duration limit(Request request, Wait wait) {
    return Wait.min(request.repeatable ? timeout : engineTimeout,
        Collections.max(List.of(wait.remaining(), MIN_POLL_TIME)));
  }

  private HttpRequest prepare(String gateway, Request request, Attempt attempt) {
    HttpRequest.Builder builder = HttpRequest.newBuilder(URI.create(gateway + request.target()));
    builder.method(request.method, attempt).header("Accept", "application/json");
    if (request.body != Body.NONE) builder.header("Content-Type", request.body.contentType);
    if (authorization != null) builder.header("Authorization", authorization.get());
    return builder.build();
  }

  private static String checked(String url) {
    URI uri = URI.create(url);
    if (uri.getUserInfo() != null) {
      throw new IllegalArgumentException("Give the user and the password apart from the URL");
    }
    boolean isHttp = "http".equals(uri.getScheme()) || "https".equals(uri.getScheme());
    if (!isHttp || uri.getHost() == null || uri.getQuery() != null || uri.getFragment() != null) {
      throw new IllegalArgumentException(
          "Expected a URL such as http://localhost:10099, not '" + url + "'");
    }
    return url.replaceAll("/+$", "");
  }

  private static JsonNode parse(byte[] content) {
    return Json.read(content).orElseThrow(
        () -> new FoxtailException("The answer is not JSON: " + excerpt(content), 200, null));
  }

  private static FoxtailException refusal(int status, byte[] content) {
    Optional<JsonNode> answer = Json.read(content); // A proxy's page is not JSON.
    String message = answer.flatMap(node -> Json.text(node, "message")).orElse(excerpt(content));
    String sqlState = answer.flatMap(node -> Json.text(node, "sqlState")).orElse(null);
    return new FoxtailException(message, status, sqlState);
  }

  private static String excerpt(byte[] content) {
    return new String(content, 0, Math.min(content.length, 1000), StandardCharsets.UTF_8).strip();
  }
}
