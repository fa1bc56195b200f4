package foxtail.spark.engine;

import com.fasterxml.jackson.databind.JsonNode;
import foxtail.spark.credentials.FreshTokens;
import java.util.function.BiConsumer;
import org.apache.spark.sql.connect.utils.ErrorUtils$;
import org.sparkproject.connect.grpc.MethodDescriptor.MethodType;
import org.sparkproject.connect.grpc.ServerMethodDefinition;
import org.sparkproject.connect.grpc.ServerServiceDefinition;
import org.sparkproject.connect.grpc.protobuf.StatusProto;
import org.sparkproject.connect.grpc.stub.ServerCallStreamObserver;
import org.sparkproject.connect.grpc.stub.ServerCalls;
import scala.Option;

/**
 * The calls that only the gateway makes. An attachment and a session last as long as their call,
 * so neither can outlive a gateway that dies.
 */
final class ControlService {
  private static final String NAME = "foxtail.Engine";

  private ControlService() {}

  static ServerServiceDefinition create(Lifetime lifetime) {
    return ServerServiceDefinition.builder(NAME)
        .addMethod(method("Attach", (request, reply) -> attach(lifetime, reply)))
        .addMethod(method("Session", ControlService::openSession))
        .addMethod(method("Rules", ControlService::setRules))
        .addMethod(method("Tokens", ControlService::setTokens))
        .addMethod(method("Ping", (request, reply) -> reply.onCompleted()))
        .addMethod(method("Stop", (request, reply) -> stop(lifetime, reply)))
        .build();
  }

  private static ServerMethodDefinition<JsonNode, JsonNode> method(
      String name, BiConsumer<JsonNode, ServerCallStreamObserver<JsonNode>> handler) {
    return ServerMethodDefinition.create(
        Json.method(NAME + "/" + name, MethodType.SERVER_STREAMING),
        ServerCalls.asyncServerStreamingCall(
            (request,
                reply) -> handler.accept(request, (ServerCallStreamObserver<JsonNode>) reply)));
  }

  private static void attach(Lifetime lifetime, ServerCallStreamObserver<JsonNode> reply) {
    lifetime.attach();
    reply.setOnCancelHandler(lifetime::detach);
  }

  private static void openSession(JsonNode request, ServerCallStreamObserver<JsonNode> reply) {
    try {
      Sessions.Opened session = Sessions.open(request);
      // gRPC runs this after the present method has returned, however early the cancel came.
      reply.setOnCancelHandler(session::close);
      reply.onNext(Json.object().putPOJO("warnings", session.warnings()));
    } catch (Exception e) {
      reply.onError(statusOf(e));
    }
  }

  private static void setRules(JsonNode request, ServerCallStreamObserver<JsonNode> reply) {
    try {
      Sessions.setRules(request);
      reply.onCompleted();
    } catch (Exception e) {
      reply.onError(statusOf(e));
    }
  }

  private static void setTokens(JsonNode request, ServerCallStreamObserver<JsonNode> reply) {
    FreshTokens.install(request.get("tokens").asText());
    reply.onCompleted();
  }

  /** As Spark's own service would report it. */
  static RuntimeException statusOf(Exception failure) {
    return StatusProto.toStatusRuntimeException(
        ErrorUtils$.MODULE$.buildStatusFromThrowable(failure, Option.empty()));
  }

  private static void stop(Lifetime lifetime, ServerCallStreamObserver<JsonNode> reply) {
    reply.onCompleted();
    lifetime.stop();
  }
}
