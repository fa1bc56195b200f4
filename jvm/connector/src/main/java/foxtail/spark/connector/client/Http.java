package foxtail.spark.connector.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import foxtail.spark.connector.arrow.Bytes;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.apache.http.HttpEntity;
import org.apache.http.HttpHost;
import org.apache.http.client.config.RequestConfig;
import org.apache.http.client.methods.CloseableHttpResponse;
import org.apache.http.client.methods.RequestBuilder;
import org.apache.http.config.RegistryBuilder;
import org.apache.http.conn.ConnectTimeoutException;
import org.apache.http.conn.socket.ConnectionSocketFactory;
import org.apache.http.conn.socket.PlainConnectionSocketFactory;
import org.apache.http.entity.ByteArrayEntity;
import org.apache.http.entity.ContentType;
import org.apache.http.impl.client.CloseableHttpClient;
import org.apache.http.impl.client.HttpClients;
import org.apache.http.impl.conn.DefaultManagedHttpClientConnection;
import org.apache.http.impl.conn.PoolingHttpClientConnectionManager;
import org.apache.http.util.EntityUtils;

/** Sends requests to stores over one pool of connections, and turns failures into exceptions. */
final class Http {
  static final ObjectMapper JSON = new ObjectMapper();

  private static final int CONNECT_MILLIS = 10_000;
  private static final int ANSWER_MILLIS = 120_000;
  private static final ContentType ARROW =
      ContentType.create("application/vnd.apache.arrow.stream");
  private static final CloseableHttpClient CLIENT = newClient();

  private Http() {}

  // It ignores the JVM's proxy settings and follows no redirect, so a token reaches only its store.
  // Its connections are not the default kind, which log every header at the debug level.
  private static CloseableHttpClient newClient() {
    PoolingHttpClientConnectionManager pool =
        new PoolingHttpClientConnectionManager(RegistryBuilder.<ConnectionSocketFactory>create()
                                                   .register("http", new DirectSockets())
                                                   .register("https", new TlsSockets())
                                                   .build(),
            (route, config) -> new DefaultManagedHttpClientConnection("foxtail-store", 8192));
    // Spark's task slots already bound the requests.
    pool.setMaxTotal(Integer.MAX_VALUE);
    pool.setDefaultMaxPerRoute(Integer.MAX_VALUE);
    RequestConfig limits = RequestConfig.custom()
                               .setConnectTimeout(CONNECT_MILLIS)
                               .setSocketTimeout(ANSWER_MILLIS)
                               .setNormalizeUri(false)
                               .build();
    return HttpClients.custom()
        .setConnectionManager(pool)
        .setDefaultRequestConfig(limits)
        .evictIdleConnections(2, TimeUnit.SECONDS)
        .disableAutomaticRetries()
        .disableRedirectHandling()
        .disableContentCompression()
        .disableCookieManagement()
        .disableAuthCaching()
        .build();
  }

  /** A plain socket would obey `socksProxyHost`. */
  private static final class DirectSockets extends PlainConnectionSocketFactory {
    @Override
    public java.net.Socket createSocket(org.apache.http.protocol.HttpContext context) {
      return new java.net.Socket(java.net.Proxy.NO_PROXY);
    }
  }

  static HttpEntity body(JsonNode json) {
    return new ByteArrayEntity(
        json.toString().getBytes(StandardCharsets.UTF_8), ContentType.APPLICATION_JSON);
  }

  static HttpEntity body(Bytes stream) {
    return new ByteArrayEntity(stream.array(), 0, stream.size(), ARROW);
  }

  /**
   * Sends a request that does no harm if repeated: the store may have closed a pooled connection.
   */
  static CloseableHttpResponse send(Endpoint store, String method, String path, HttpEntity body) {
    try {
      return sendOnce(store, method, path, body);
    } catch (StoreException e) {
      if (!e.is(StoreException.UNANSWERED) || e.getCause() instanceof InterruptedIOException)
        throw e;
      return sendOnce(store, method, path, body);
    }
  }

  /** Returns a successful answer, which the caller closes. The body may be null. */
  static CloseableHttpResponse sendOnce(
      Endpoint store, String method, String path, HttpEntity body) {
    RequestBuilder request = RequestBuilder.create(method).setUri(path).setEntity(body);
    if (store.token != null) request.setHeader("Authorization", "Bearer " + store.token);
    CloseableHttpResponse response;
    try {
      response =
          CLIENT.execute(new HttpHost(store.host, store.port, store.encrypted ? "https" : "http"),
              request.build(), TlsSockets.contextFor(store));
    } catch (ConnectException | ConnectTimeoutException | NoRouteToHostException
        | UnknownHostException | SSLHandshakeException | SSLPeerUnverifiedException e) {
      throw new StoreException(StoreException.UNREACHABLE,
          "Cannot reach the store at " + store + ": " + e.getMessage(), e);
    } catch (IOException e) {
      throw brokenOff(store, e);
    }
    int status = response.getStatusLine().getStatusCode();
    if (status / 100 == 2 && response.getEntity() != null) return response;
    JsonNode error = json(store, response);
    String message = "The store at " + store
        + " refused the request: " + error.path("message").asText("HTTP status " + status);
    if (status == 401) {
      message += ". Give its token with the option `token`, or beside its url in "
          + "spark.foxtail.store.token or FOXTAIL_STORE_TOKEN";
    }
    throw new StoreException(error.path("error").asText(), message, null);
  }

  /** Reads an answer, and closes it. */
  static JsonNode json(Endpoint store, CloseableHttpResponse response) {
    byte[] bytes;
    try (CloseableHttpResponse open = response) {
      bytes = open.getEntity() == null ? new byte[0] : EntityUtils.toByteArray(open.getEntity());
    } catch (IOException e) {
      throw brokenOff(store, e);
    }
    try {
      JsonNode json = JSON.readTree(bytes);
      if (json.isObject()) return json;
    } catch (IOException e) {
      // Reported below.
    }
    int status = response.getStatusLine().getStatusCode();
    String guess = status == 503 ? "it has too many connections" : "it may not be a table store";
    if (status == 400 && !store.encrypted) guess += ", or may need https://";
    throw new StoreException(StoreException.UNANSWERED,
        "The server at " + store + " sent HTTP status " + status + " and no JSON: " + guess, null);
  }

  static StoreException brokenOff(Endpoint store, IOException cause) {
    return new StoreException(StoreException.UNANSWERED,
        "No whole answer came from the store at " + store + ": " + cause.getMessage(), cause);
  }
}
