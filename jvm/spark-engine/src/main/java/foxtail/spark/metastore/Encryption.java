package foxtail.spark.metastore;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;

/** TLS, if the gateway has put a certificate and its key in the environment, as PEM. */
final class Encryption {
  private final SSLSocketFactory sockets; // Null without TLS.

  Encryption() throws GeneralSecurityException, IOException {
    String certificate = System.getenv().getOrDefault("FOXTAIL_CERTIFICATE", "");
    sockets = certificate.isEmpty() ? null : socketsFor(certificate, System.getenv("FOXTAIL_KEY"));
  }

  /** The first read makes the handshake. Closing the result closes `accepted`. */
  Socket secure(Socket accepted) throws IOException {
    if (sockets == null) return accepted;
    accepted.setTcpNoDelay(true);
    return sockets.createSocket(accepted, null, true);
  }

  private static SSLSocketFactory socketsFor(String certificate, String key)
      throws GeneralSecurityException, IOException {
    Certificate own = CertificateFactory.getInstance("X.509").generateCertificate(
        new ByteArrayInputStream(certificate.getBytes(US_ASCII)));
    byte[] encoded = Base64.getMimeDecoder().decode(key.replaceAll("-----.*-----", ""));
    PrivateKey secret = KeyFactory.getInstance(own.getPublicKey().getAlgorithm())
                            .generatePrivate(new PKCS8EncodedKeySpec(encoded));
    char[] password = "unused".toCharArray(); // The store never leaves memory.
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    store.setKeyEntry("metastore", secret, password, new Certificate[] {own});
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, password);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), new TrustManager[0], null);
    return context.getSocketFactory();
  }
}
