package foxtail.spark.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.reflect.Method;
import java.net.InetSocketAddress;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.connect.proto.UserContext;
import org.apache.spark.internal.config.ConfigReader;
import org.apache.spark.sql.catalyst.CurrentUserContext;
import org.apache.spark.sql.connect.execution.ConnectProgressExecutionListener;
import org.apache.spark.sql.connect.service.SparkConnectInterceptorRegistry;
import org.apache.spark.sql.connect.service.SparkConnectService$;
import org.apache.spark.util.Utils;
import org.sparkproject.connect.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import org.sparkproject.connect.grpc.Metadata;
import org.sparkproject.connect.grpc.Server;
import org.sparkproject.connect.grpc.ServerCall;
import org.sparkproject.connect.grpc.ServerCallHandler;
import org.sparkproject.connect.grpc.ServerInterceptor;
import org.sparkproject.connect.grpc.Status;
import org.sparkproject.connect.grpc.netty.NettyServerBuilder;
import org.sparkproject.connect.protobuf.Descriptors.FieldDescriptor;
import org.sparkproject.connect.protobuf.Message;
import scala.Option;

/** Serves Spark Connect and the gateway's own calls on a free port, to holders of its secret. */
final class EngineServer {
  private static final Metadata.Key<String> AUTHORIZATION =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

  private final String secret;
  private final String host;
  private final Server server;

  EngineServer(SparkContext context, Lifetime lifetime)
      throws IOException, ReflectiveOperationException {
    byte[] random = new byte[32];
    new SecureRandom().nextBytes(random);
    secret = HexFormat.of().formatHex(random);
    shareSecretWithPythonWorkers(context.conf());
    host = context.deployMode().equals("client") ? context.conf().get("spark.foxtail.gateway.host")
                                                 : Utils.localHostName();

    NettyServerBuilder builder =
        NettyServerBuilder
            .forAddress(new InetSocketAddress(host, 0), Registrar.credentials(context.conf()))
            .maxInboundMessageSize(Integer.MAX_VALUE) // The gateway limits it.
            .permitKeepAliveTime(10, TimeUnit.SECONDS)
            .keepAliveTime(1, TimeUnit.MINUTES)
            .keepAliveTimeout(5, TimeUnit.MINUTES)
            .addService(new ConnectService())
            .addService(ControlService.create(lifetime));
    SparkConnectInterceptorRegistry.chainInterceptors(builder);
    server = builder.intercept(new Guard()).build().start();

    // What SparkConnectService.start() would do, had it a way to take our services.
    ConnectProgressExecutionListener progress = new ConnectProgressExecutionListener();
    context.addSparkListener(progress);
    SparkConnectService$.MODULE$.executionListener_$eq(Option.apply(progress));
    SparkConnectService$.MODULE$.server_$eq(server);
  }

  String secret() {
    return secret;
  }

  String host() {
    return host;
  }

  int port() {
    return server.getPort();
  }

  // The workers of foreachBatch call back with the token in this setting. Settings are copied to
  // executors, so it holds only a reference that this one object can resolve.
  private void shareSecretWithPythonWorkers(SparkConf conf) throws ReflectiveOperationException {
    Method reader = SparkConf.class.getDeclaredMethod("reader");
    reader.setAccessible(true);
    ((ConfigReader) reader.invoke(conf)).bind("foxtail", Map.of("secret", secret));
    conf.set("spark.connect.authenticate.token", "${foxtail:secret}");
  }

  private final class Guard implements ServerInterceptor {
    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
        ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
      byte[] given = String.valueOf(headers.get(AUTHORIZATION)).getBytes(UTF_8);
      if (MessageDigest.isEqual(("Bearer " + secret).getBytes(UTF_8), given)) {
        return new AsUser<>(next.startCall(call, headers));
      }
      call.close(Status.UNAUTHENTICATED.withDescription("This engine serves only its gateway"),
          new Metadata());
      return new ServerCall.Listener<>() {};
    }
  }

  /** Makes current_user() the request's user. The thread of an execution inherits that. */
  private static final class AsUser<Q> extends SimpleForwardingServerCallListener<Q> {
    private String user;

    AsUser(ServerCall.Listener<Q> listener) {
      super(listener);
    }

    @Override
    public void onMessage(Q request) {
      if (request instanceof Message message) {
        FieldDescriptor field = message.getDescriptorForType().findFieldByName("user_context");
        user = ((UserContext) message.getField(field)).getUserId();
      }
      super.onMessage(request);
    }

    @Override
    public void onHalfClose() {
      CurrentUserContext.CURRENT_USER().set(user);
      try {
        super.onHalfClose();
      } finally {
        CurrentUserContext.CURRENT_USER().remove();
      }
    }
  }
}
