package foxtail.spark.connector.client;

import java.io.Serializable;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.Objects;

/** A store's address, and the token for it. Nothing here ever prints the token. */
public final class Endpoint implements Serializable {
  private static final long serialVersionUID = 2;

  final boolean encrypted;
  final String host;
  final int port;
  final String token; // Null if there is none.
  final String trusted; // Certificates, as PEM. Empty for the JVM's trust store.

  Endpoint(String url, String token) {
    this(url, token, null);
  }

  Endpoint(String url, String token, String trusted) {
    URI uri = parse(url);
    encrypted = "https".equalsIgnoreCase(uri.getScheme());
    this.trusted = trusted == null ? "" : trusted;
    host = uri.getHost().toLowerCase(Locale.ROOT);
    port = uri.getPort();
    this.token = token;
    if (token != null && !token.matches("[!-~]+")) {
      throw new IllegalArgumentException("The store's token has a character that no token has");
    }
  }

  private static URI parse(String url) {
    try {
      URI uri = new URI(url.contains("://") ? url : "http://" + url).parseServerAuthority();
      if (String.valueOf(uri.getScheme()).matches("(?i)https?") && uri.getHost() != null
          && uri.getPort() > 0 && uri.getPort() <= 65535 && uri.getUserInfo() == null
          && uri.getQuery() == null && uri.getPath().matches("/?")) {
        return uri;
      }
    } catch (URISyntaxException e) {
      // Its message would repeat the url, which may hold a password.
    }
    throw new IllegalArgumentException(
        "The store's url must be HOST:PORT or http://HOST:PORT, or https://HOST:PORT");
  }

  boolean isAt(String url) {
    return toString().equals(new Endpoint(url, null).toString());
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Endpoint && toString().equals(other.toString())
        && Objects.equals(token, ((Endpoint) other).token)
        && trusted.equals(((Endpoint) other).trusted);
  }

  @Override
  public int hashCode() {
    return toString().hashCode();
  }

  @Override
  public String toString() {
    return (encrypted ? "https://" : "") + host + ":" + port;
  }
}
