package foxtail.spark.engine;

import foxtail.spark.access.Explaining;
import foxtail.spark.access.RequestChecks;
import foxtail.spark.access.Trail;
import java.util.List;
import java.util.UUID;
import org.apache.spark.connect.proto.AddArtifactsRequest;
import org.apache.spark.connect.proto.AddArtifactsResponse;
import org.apache.spark.connect.proto.AnalyzePlanRequest;
import org.apache.spark.connect.proto.AnalyzePlanResponse;
import org.apache.spark.connect.proto.Command;
import org.apache.spark.connect.proto.ConfigRequest;
import org.apache.spark.connect.proto.ConfigResponse;
import org.apache.spark.connect.proto.ExecutePlanRequest;
import org.apache.spark.connect.proto.ExecutePlanResponse;
import org.apache.spark.connect.proto.InterruptRequest;
import org.apache.spark.connect.proto.InterruptResponse;
import org.apache.spark.connect.proto.Plan;
import org.apache.spark.connect.proto.ReattachExecuteRequest;
import org.apache.spark.connect.proto.UserContext;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connect.service.ExecuteHolder$;
import org.apache.spark.sql.connect.service.ExecuteKey;
import org.apache.spark.sql.connect.service.SessionKey;
import org.apache.spark.sql.connect.service.SparkConnectExecutionManager;
import org.apache.spark.sql.connect.service.SparkConnectService;
import org.apache.spark.sql.connect.service.SparkConnectService$;
import org.apache.spark.sql.connect.utils.PlanCompressionUtils;
import org.sparkproject.connect.grpc.stub.ServerCallStreamObserver;
import org.sparkproject.connect.grpc.stub.StreamObserver;
import org.sparkproject.connect.protobuf.Any;
import org.sparkproject.connect.protobuf.ByteString;
import org.sparkproject.connect.protobuf.Message;
import scala.collection.mutable.HashMap;

/**
 * Spark's own service, except that a confined user's requests are checked first, and that queries
 * run through {@link Commands}.
 */
final class ConnectService extends SparkConnectService {
  ConnectService() {
    super(false);
  }

  @Override
  public void executePlan(ExecutePlanRequest given, StreamObserver<ExecutePlanResponse> reply) {
    ExecutePlanRequest.Builder request = given.toBuilder();
    if (!given.hasOperationId()) request.setOperationId(UUID.randomUUID().toString());
    ExecuteKey key = new ExecuteKey(
        given.getUserContext().getUserId(), given.getSessionId(), request.getOperationId());
    var call = (ServerCallStreamObserver<ExecutePlanResponse>) reply;
    if (Sessions.isRelayed(new SessionKey(key.userId(), key.sessionId()))) {
      if (!admits(given.getUserContext(), given.getSessionId(), given.getPlan(), reply)) return;
      request.setPlan(streamed(given.getPlan()));
      call.setOnCancelHandler(() -> detach(key));
    } else {
      // The gateway's statement lasts as long as its call.
      call.setOnCloseHandler(() -> executions().removeExecuteHolder(key, false));
      call.setOnCancelHandler(() -> {
        CancelledJobs.cancel(key);
        executions().removeExecuteHolder(key, false);
      });
    }
    Trail.follow(() -> super.executePlan(request.build(), reply), names -> report(key, names));
  }

  @Override
  public void analyzePlan(AnalyzePlanRequest request, StreamObserver<AnalyzePlanResponse> reply) {
    if (!admits(request.getUserContext(), request.getSessionId(), request, reply)) return;
    if (request.hasExplain() || request.hasInputFiles()) {
      Explaining.during(() -> super.analyzePlan(request, reply));
    } else {
      super.analyzePlan(request, reply);
    }
  }

  @Override
  public void config(ConfigRequest request, StreamObserver<ConfigResponse> reply) {
    if (admits(request.getUserContext(), request.getSessionId(), request, reply)) {
      super.config(request, reply);
    }
  }

  @Override
  public StreamObserver<AddArtifactsRequest> addArtifacts(
      StreamObserver<AddArtifactsResponse> reply) {
    StreamObserver<AddArtifactsRequest> spark = super.addArtifacts(reply);
    return new StreamObserver<>() {
      private boolean refused;

      @Override
      public void onNext(AddArtifactsRequest request) {
        if (refused) return;
        try {
          check(request.getUserContext(), request.getSessionId(), request);
        } catch (Exception e) {
          refused = true;
          spark.onError(ControlService.statusOf(e)); // It removes what it has staged.
          return;
        }
        spark.onNext(request);
      }

      @Override
      public void onError(Throwable failure) {
        spark.onError(failure);
      }

      @Override
      public void onCompleted() {
        if (!refused) spark.onCompleted();
      }
    };
  }

  @Override
  public void reattachExecute(
      ReattachExecuteRequest request, StreamObserver<ExecutePlanResponse> reply) {
    ExecuteKey key = new ExecuteKey(
        request.getUserContext().getUserId(), request.getSessionId(), request.getOperationId());
    ((ServerCallStreamObserver<ExecutePlanResponse>) reply).setOnCancelHandler(() -> detach(key));
    super.reattachExecute(request, reply);
  }

  @Override
  public void interrupt(InterruptRequest request, StreamObserver<InterruptResponse> reply) {
    super.interrupt(request, new StreamObserver<>() {
      @Override
      public void onNext(InterruptResponse response) {
        for (String id : response.getInterruptedIdsList()) {
          CancelledJobs.cancel(
              new ExecuteKey(request.getUserContext().getUserId(), request.getSessionId(), id));
        }
        reply.onNext(response);
      }

      @Override
      public void onError(Throwable failure) {
        reply.onError(failure);
      }

      @Override
      public void onCompleted() {
        reply.onCompleted();
      }
    });
  }

  private static void check(UserContext user, String id, Message request) {
    SparkSession session = Sessions.find(user.getUserId(), id);
    if (session != null) RequestChecks.check(session, request);
  }

  /** If not, the call has been ended. */
  private static boolean admits(
      UserContext user, String id, Message request, StreamObserver<?> reply) {
    try {
      check(user, id, request);
      return true;
    } catch (Exception e) {
      reply.onError(ControlService.statusOf(e));
      return false;
    }
  }

  private static void report(ExecuteKey key, List<String> tables) {
    ExecutePlanResponse reply =
        Replies.note(Replies.TABLES_FIELD, tables.stream().map(ByteString::copyFromUtf8).toList());
    executions().getExecuteHolder(key).foreach(each -> each.responseObserver().tryOnNext(reply));
  }

  private static Plan streamed(Plan given) {
    Plan plan;
    try {
      plan = PlanCompressionUtils.decompressPlan(given);
    } catch (Exception e) {
      return given; // Spark meets the same fault, and reports it.
    }
    if (!plan.hasRoot() || isObserved(plan)) return plan;
    Any.Builder relation =
        Any.newBuilder().setTypeUrl(Commands.RELATION).setValue(plan.getRoot().toByteString());
    return Plan.newBuilder().setCommand(Command.newBuilder().setExtension(relation)).build();
  }

  // Spark reports observations by ids that it looks up in the request's own plan.
  private static boolean isObserved(Plan plan) {
    return ExecuteHolder$.MODULE$
        .org$apache$spark$sql$connect$service$ExecuteHolder$$collectAllObservationAndPlanIds(
            plan, new HashMap<>())
        .nonEmpty();
  }

  // Streams have no time limit here, so the sender of a lost one must be told to give up. Should
  // that end its successor too, the client reattaches once more.
  private static void detach(ExecuteKey key) {
    executions().getExecuteHolder(key).foreach(execution -> {
      execution.setGrpcResponseSendersDeadline(System.nanoTime());
      return null;
    });
  }

  private static SparkConnectExecutionManager executions() {
    return SparkConnectService$.MODULE$.executionManager();
  }
}
