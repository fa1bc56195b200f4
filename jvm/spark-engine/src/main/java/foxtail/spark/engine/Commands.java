package foxtail.spark.engine;

import com.fasterxml.jackson.databind.JsonNode;
import foxtail.spark.access.Allowed;
import foxtail.spark.access.Principal;
import foxtail.spark.catalog.CatalogListing;
import org.apache.spark.connect.proto.ExecutePlanResponse;
import org.apache.spark.connect.proto.Relation;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connect.common.DataTypeProtoConverter;
import org.apache.spark.sql.connect.config.Connect;
import org.apache.spark.sql.connect.planner.SparkConnectPlanner;
import org.apache.spark.sql.connect.plugin.CommandPlugin;
import org.apache.spark.sql.connect.service.ExecuteHolder;
import org.apache.spark.sql.connect.utils.MetricGenerator;
import org.apache.spark.sql.execution.DoNotCleanup$;
import org.apache.spark.sql.execution.RemoveShuffleFiles$;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.util.Utils;
import org.sparkproject.connect.protobuf.Any;
import org.sparkproject.connect.protobuf.CodedInputStream;

/** Our commands of Spark Connect: a client's query, and each request of the gateway's. */
public final class Commands implements CommandPlugin {
  static final String RELATION = "foxtail/relation";
  static final String JSON = "foxtail/json";
  private static final int DESCRIPTION_CHARS = 1000;

  /** Spark makes one, by reflection. */
  public Commands() {}

  @Override
  public boolean process(byte[] command, SparkConnectPlanner planner) {
    ExecuteHolder execution = planner.executeHolderOpt().get();
    try {
      Any extension = Any.parseFrom(command);
      if (extension.getTypeUrl().equals(RELATION)) {
        runRelation(extension.getValue().newCodedInput(), planner, execution);
      } else if (extension.getTypeUrl().equals(JSON)
          && !Sessions.isRelayed(execution.sessionHolder().key())) {
        answer(Json.read(extension.getValue().newInput()), execution);
      } else {
        return false;
      }
    } catch (StackOverflowError e) {
      // Spark would report this and the next without their class, and perhaps with no message.
      throw new IllegalArgumentException("The statement is nested too deeply for Spark", e);
    } catch (LinkageError e) {
      CancelledJobs.cancel(execution.key());
      throw new IllegalStateException(e + (e.getCause() == null ? "" : ": " + e.getCause()), e);
    } catch (Exception e) {
      CancelledJobs.cancel(execution.key());
      Platform.throwException(e); // Spark reports it by its class.
    }
    return true;
  }

  private static void runRelation(CodedInputStream bytes, SparkConnectPlanner planner,
      ExecuteHolder execution) throws Exception {
    SparkSession session = execution.session();
    bytes.setRecursionLimit(
        (int) session.sparkContext().conf().get(Connect.CONNECT_GRPC_MARSHALLER_RECURSION_LIMIT()));
    Relation relation = Relation.parseFrom(bytes);
    label(execution, "Spark Connect: " + relation.getRelTypeCase());
    Replies replies = new Replies(execution);
    Watch.over(execution, replies, watch -> {
      Dataset<Row> query = analyze(execution, planner.transformRelation(relation, true));
      replies.send(ExecutePlanResponse.newBuilder()
              .setSchema(DataTypeProtoConverter.toConnectProtoType(query.schema(), false))
              .build());
      SQLConf conf = session.sessionState().conf();
      TypeUtils.failUnsupportedDataType(query.schema(), conf);
      new ResultStream(query, BatchEncoder.forSparkClients(query.schema(), conf), replies, watch)
          .run(() -> {});
      if (Principal.of(session).rules() == null) { // Metrics count hidden rows too.
        replies.send(MetricGenerator.createMetricsResponse(execution.sessionHolder(), query));
      }
      return query.queryExecution();
    });
  }

  private static void answer(JsonNode request, ExecuteHolder execution) throws Exception {
    SparkSession session = execution.session();
    // Where ADD JAR puts its jars. The thread is this execution's own.
    Thread.currentThread().setContextClassLoader(session.sharedState().jarClassLoader());
    Replies replies = new Replies(execution);
    switch (request.get("do").asText()) {
      case "sql" -> runSql(request, execution, replies);
      case "prepare" -> prepare(request, session, replies);
      case "state" -> replies.send(Holdings.of(session).describe(session));
      case "forget" -> Holdings.forgetTables(session);
      case "set" -> {
        Allowed.checkSetting(Principal.of(session), request.get("key").asText());
        Holdings.of(session).set(
            session, request.get("key").asText(), request.get("value").textValue());
      }
      case "options" -> replies.send(Options.list(session));
      case "catalog" ->
        session.sessionState().catalogManager().setCurrentCatalog(request.get("name").asText());
      case "list" -> replies.send(CatalogListing.answer(session, request));
      default -> throw new IllegalArgumentException("Unknown request " + request.get("do"));
    }
  }

  private static void runSql(JsonNode request, ExecuteHolder execution, Replies replies)
      throws Exception {
    SparkSession session = execution.session();
    SQLConf conf = session.sessionState().conf();
    String sql = request.get("sql").asText();
    label(execution, Utils.redact(conf.stringRedactionPattern(), sql));
    Runnable undoOptions = overlayOptions(request, session);
    try {
      Watch.over(execution, replies, watch -> {
        LogicalPlan plan = session.sessionState().sqlParser().parsePlan(sql);
        if (request.has("parameters")) {
          plan =
              new Markers(sql, plan).bind(Literals.read(request.get("parameters").binaryValue()));
        }
        Dataset<Row> query = analyze(execution, plan);
        new ResultStream(query, BatchEncoder.forHiveClients(query.schema(), conf), replies, watch)
            .run(undoOptions);
        return query.queryExecution();
      });
    } finally {
      undoOptions.run();
    }
  }

  private static void prepare(JsonNode request, SparkSession session, Replies replies)
      throws Exception {
    String sql = request.get("sql").asText();
    Runnable undoOptions = overlayOptions(request, session);
    try {
      LogicalPlan plan = session.sessionState().sqlParser().parsePlan(sql);
      Markers markers = new Markers(sql, plan);
      StructType columns =
          request.get("analyze").asBoolean() ? Columns.of(session, plan, markers) : null;
      if (columns != null) {
        replies.send(BatchEncoder.forHiveClients(columns, session.sessionState().conf()).empty());
      }
      replies.send(Json.object().put("parameters", markers.count()));
    } finally {
      undoOptions.run();
    }
  }

  /** Returns what undoes it. */
  private static Runnable overlayOptions(JsonNode request, SparkSession session) {
    request.get("options").fieldNames().forEachRemaining(
        key -> Allowed.checkSetting(Principal.of(session), key));
    return Options.overlay(session, request.get("options"));
  }

  private static void label(ExecuteHolder execution, String description) {
    String brief = Utils.abbreviate(description, DESCRIPTION_CHARS);
    execution.session().sparkContext().setJobDescription(brief);
    execution.session().sparkContext().setCallSite(Utils.abbreviate(brief, 100));
  }

  /** A command runs here and now. */
  private static Dataset<Row> analyze(ExecuteHolder execution, LogicalPlan plan) {
    SparkSession session = execution.session();
    QueryPlanningTracker tracker = execution.eventsManager().createQueryPlanningTracker();
    boolean removeShuffles = (boolean) session.sessionState().conf().getConf(
        SQLConf.CONNECT_SHUFFLE_DEPENDENCY_FILE_CLEANUP_ENABLED());
    return Dataset.ofRows(session, plan, tracker,
        removeShuffles ? RemoveShuffleFiles$.MODULE$ : DoNotCleanup$.MODULE$);
  }
}
