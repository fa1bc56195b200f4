package foxtail.spark.connector.client;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.TrustManagerFactory;
import org.apache.http.HttpHost;
import org.apache.http.client.protocol.HttpClientContext;
import org.apache.http.conn.socket.ConnectionSocketFactory;
import org.apache.http.conn.ssl.DefaultHostnameVerifier;
import org.apache.http.conn.ssl.SSLConnectionSocketFactory;
import org.apache.http.protocol.HttpContext;

/** Connects with TLS, and checks the store by the certificates that came with its address. */
final class TlsSockets implements ConnectionSocketFactory {
  /** The pool lends a connection only to requests that trust what its first one did. */
  static HttpContext contextFor(Endpoint store) {
    HttpClientContext context = HttpClientContext.create();
    context.setUserToken(store.trusted);
    return context;
  }

  @Override
  public Socket createSocket(HttpContext context) {
    return new Socket(Proxy.NO_PROXY);
  }

  @Override
  public Socket connectSocket(int timeoutMillis, Socket socket, HttpHost host,
      InetSocketAddress remote, InetSocketAddress local, HttpContext context) throws IOException {
    SSLContext tls;
    try {
      tls = trusting(HttpClientContext.adapt(context).getUserToken(String.class));
    } catch (GeneralSecurityException e) {
      throw new SSLHandshakeException("The trusted certificates are not PEM: " + e.getMessage());
    }
    return new SSLConnectionSocketFactory(tls, new DefaultHostnameVerifier())
        .connectSocket(timeoutMillis, socket, host, remote, local, context);
  }

  private static SSLContext trusting(String pem) throws GeneralSecurityException, IOException {
    if (pem.isEmpty()) return SSLContext.getDefault();
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    for (Certificate certificate : CertificateFactory.getInstance("X.509").generateCertificates(
             new ByteArrayInputStream(pem.getBytes(StandardCharsets.UTF_8)))) {
      store.setCertificateEntry(Integer.toString(store.size()), certificate);
    }
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(null, trust.getTrustManagers(), null);
    return tls;
  }
}
