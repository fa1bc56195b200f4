package foxtail.spark.engine;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkConf;
import org.sparkproject.connect.grpc.CallOptions;
import org.sparkproject.connect.grpc.InsecureChannelCredentials;
import org.sparkproject.connect.grpc.InsecureServerCredentials;
import org.sparkproject.connect.grpc.ManagedChannel;
import org.sparkproject.connect.grpc.MethodDescriptor.MethodType;
import org.sparkproject.connect.grpc.ServerCredentials;
import org.sparkproject.connect.grpc.TlsChannelCredentials;
import org.sparkproject.connect.grpc.TlsServerCredentials;
import org.sparkproject.connect.grpc.netty.NettyChannelBuilder;
import org.sparkproject.connect.grpc.stub.ClientCalls;

/** Calls to the gateway that launched this engine; src/engines/spark/registrar.h describes them. */
final class Registrar {
  private static final String SERVER_NAME = "foxtail.invalid";

  private Registrar() {}

  /** What this engine serves with: under TLS, a key that the gateway makes for it. */
  static ServerCredentials credentials(SparkConf conf) throws IOException {
    if (certificate(conf).isEmpty()) return InsecureServerCredentials.create();
    JsonNode pair =
        call(conf, "Identity", Json.object().put("token", conf.get("spark.foxtail.gateway.token")));
    return TlsServerCredentials.create(
        bytes(pair.get("certificate").asText()), bytes(pair.get("key").asText()));
  }

  static JsonNode call(SparkConf conf, String method, JsonNode request) {
    InetSocketAddress gateway = new InetSocketAddress(
        conf.get("spark.foxtail.gateway.host"), conf.getInt("spark.foxtail.gateway.port", 0));
    try {
      ManagedChannel channel = connect(gateway, certificate(conf));
      try {
        return ClientCalls.blockingUnaryCall(channel,
            Json.method("foxtail.Gateway/" + method, MethodType.UNARY),
            CallOptions.DEFAULT.withDeadlineAfter(1, TimeUnit.MINUTES), request);
      } finally {
        channel.shutdownNow();
      }
    } catch (IOException | RuntimeException e) {
      throw new IllegalStateException("Cannot register with the gateway at " + gateway, e);
    }
  }

  private static ManagedChannel connect(InetSocketAddress gateway, String certificate)
      throws IOException {
    if (certificate.isEmpty()) {
      return NettyChannelBuilder.forAddress(gateway, InsecureChannelCredentials.create()).build();
    }
    var credentials = TlsChannelCredentials.newBuilder().trustManager(bytes(certificate)).build();
    return NettyChannelBuilder.forAddress(gateway, credentials)
        .overrideAuthority(SERVER_NAME)
        .build();
  }

  private static String certificate(SparkConf conf) {
    return conf.get("spark.foxtail.gateway.certificate", "");
  }

  private static InputStream bytes(String pem) {
    return new ByteArrayInputStream(pem.getBytes(US_ASCII));
  }
}
