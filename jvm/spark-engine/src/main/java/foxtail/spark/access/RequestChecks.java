package foxtail.spark.access;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.spark.connect.proto.AddArtifactsRequest;
import org.apache.spark.connect.proto.CollectMetrics;
import org.apache.spark.connect.proto.Command;
import org.apache.spark.connect.proto.Command.CommandTypeCase;
import org.apache.spark.connect.proto.ConfigRequest;
import org.apache.spark.connect.proto.DropGlobalTempView;
import org.apache.spark.connect.proto.Plan;
import org.apache.spark.connect.proto.Read;
import org.apache.spark.connect.proto.RefreshByPath;
import org.apache.spark.connect.proto.UserContext;
import org.apache.spark.connect.proto.WriteOperation;
import org.apache.spark.connect.proto.WriteOperationV2;
import org.apache.spark.connect.proto.WriteStreamOperationStart;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connect.utils.PlanCompressionUtils;
import org.sparkproject.connect.protobuf.Message;

/**
 * Checks a confined user's Spark Connect request before Spark sees it. Spark deserialises closures,
 * starts workers and opens connections while it builds a plan, and some calls have no plan at all.
 */
public final class RequestChecks {
  private static final String OWN_FUNCTIONS = "use functions of their own";
  private static final Map<String, String> REFUSED_MESSAGES = Map.of(
      "CommonInlineUserDefinedFunction", OWN_FUNCTIONS, "CommonInlineUserDefinedTableFunction",
      OWN_FUNCTIONS, "PythonUDF", OWN_FUNCTIONS, "ScalarScalaUDF", OWN_FUNCTIONS,
      "StreamingForeachFunction", OWN_FUNCTIONS, "StreamingQueryListenerCommand", OWN_FUNCTIONS,
      "CommonInlineUserDefinedDataSource", "use data sources of their own", "UDT",
      "use types of their own", "MlRelation", "use MLlib", "Any", "use extensions");

  private static final Set<CommandTypeCase> COMMANDS = Set.of(CommandTypeCase.SQL_COMMAND,
      CommandTypeCase.WRITE_OPERATION, CommandTypeCase.WRITE_OPERATION_V2,
      CommandTypeCase.MERGE_INTO_TABLE_COMMAND, CommandTypeCase.CREATE_DATAFRAME_VIEW,
      CommandTypeCase.CHECKPOINT_COMMAND, CommandTypeCase.REMOVE_CACHED_REMOTE_RELATION_COMMAND,
      CommandTypeCase.GET_RESOURCES_COMMAND, CommandTypeCase.WRITE_STREAM_OPERATION_START,
      CommandTypeCase.STREAMING_QUERY_COMMAND, CommandTypeCase.STREAMING_QUERY_MANAGER_COMMAND,
      CommandTypeCase.STREAMING_QUERY_LISTENER_BUS_COMMAND);

  /** The rows of a large local DataFrame. */
  private static final Pattern CACHED_ROWS = Pattern.compile("cache/[0-9a-f]+");

  private final SparkSession session;
  private final Principal principal;
  private final Rules rules; // May be null.

  private RequestChecks(SparkSession session) {
    this.session = session;
    principal = Principal.of(session);
    rules = principal.rules();
  }

  /** Throws if the session's user may not send this. */
  public static void check(SparkSession session, Message request) {
    RequestChecks checks = new RequestChecks(session);
    if (!checks.principal.confined()) return;
    Deque<Message> left = new ArrayDeque<>(List.of(request));
    while (!left.isEmpty()) {
      Message message = left.pop();
      if (message instanceof UserContext) continue; // Spark ignores its extensions.
      if (message instanceof Plan plan) message = PlanCompressionUtils.decompressPlan(plan);
      checks.checkMessage(message);
      for (Object value : message.getAllFields().values()) {
        for (Object item : value instanceof List<?> items ? items : List.of(value)) {
          if (item instanceof Message inner) left.add(inner);
        }
      }
    }
  }

  private void checkMessage(Message message) {
    String refused = REFUSED_MESSAGES.get(message.getDescriptorForType().getName());
    if (refused != null) throw principal.mayNot(refused);
    if (message instanceof Command command && !COMMANDS.contains(command.getCommandTypeCase())) {
      throw principal.mayNot("run " + command.getCommandTypeCase().name().toLowerCase(Locale.ROOT));
    } else if (message instanceof Read.DataSource source) {
      if (source.hasFormat()) Allowed.checkFormat(principal, source.getFormat());
      Allowed.checkOptions(principal, source.getOptionsMap().keySet());
    } else if (message instanceof WriteOperation write) {
      if (write.hasSource() && write.hasTable()) {
        Allowed.checkTableFormat(principal, write.getSource());
      } else if (write.hasSource()) {
        Allowed.checkFormat(principal, write.getSource());
      }
      Allowed.checkOptions(principal, write.getOptionsMap().keySet());
    } else if (message instanceof WriteOperationV2 write) {
      Allowed.checkOptions(principal, write.getOptionsMap().keySet());
    } else if (message instanceof WriteStreamOperationStart write) {
      if (rules != null) throw principal.mayNot("run streaming queries");
      Allowed.checkOptions(principal,
          write.getOptionsMap()
              .keySet()
              .stream()
              .filter(key -> !key.equalsIgnoreCase("checkpointLocation"))
              .toList());
    } else if (message instanceof ConfigRequest.Set set) {
      set.getPairsList()
          .stream()
          .filter(pair -> !pair.getValue().equals(session.conf().get(pair.getKey(), null)))
          .forEach(pair -> Allowed.checkSetting(principal, pair.getKey()));
    } else if (message instanceof ConfigRequest.Unset unset) {
      unset.getKeysList().forEach(key -> Allowed.checkSetting(principal, key));
    } else if (message instanceof AddArtifactsRequest.SingleChunkArtifact artifact) {
      checkArtifact(artifact.getName());
    } else if (message instanceof AddArtifactsRequest.BeginChunkedArtifact artifact) {
      checkArtifact(artifact.getName());
    } else if (rules != null) {
      checkUnderRules(message);
    }
  }

  private void checkUnderRules(Message message) {
    if (message instanceof Read read && read.getIsStreaming()) {
      throw principal.mayNot("run streaming queries");
    } else if (message instanceof CollectMetrics) {
      throw principal.mayNot("observe a query"); // Spark would add its count of the rows scanned.
    } else if (message instanceof RefreshByPath) {
      throw principal.mayNot("refresh a path");
    } else if (message instanceof DropGlobalTempView drop) {
      String database = session.sharedState().globalTempDB();
      if (!rules.allows(Rules.DROP, database, drop.getViewName())) {
        throw principal.lacks(Rules.DROP, "the view " + database + "." + drop.getViewName());
      }
    }
  }

  private void checkArtifact(String name) {
    if (!CACHED_ROWS.matcher(name).matches()) throw principal.mayNot("add the artifact " + name);
  }
}
