package foxtail.spark.engine;

import java.util.List;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.catalyst.analysis.UnresolvedHaving;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ParsedStatement;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.command.ExplainCommand;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.Platform;

/**
 * Finds the columns of a query, a SHOW, a DESCRIBE or an EXPLAIN without running it. No other
 * statement may be given: Spark runs scripts, CALL and EXECUTE IMMEDIATE as it analyses them.
 */
final class Columns {
  private boolean dependOnParameters;

  private Columns() {}

  /** Null if they cannot be known yet. */
  static StructType of(SparkSession session, LogicalPlan parsed, Markers markers) {
    if (parsed instanceof ExplainCommand) return parsed.schema(); // It may hold any statement.
    if (writes(parsed)) return new StructType();
    Columns columns = new Columns();
    LogicalPlan plan = markers.replace((index, places) -> columns.standIn(places));
    try {
      QueryExecution query = session.sessionState().executePlan(plan, CommandExecutionMode.SKIP());
      query.normalized(); // That is where access rules apply.
      return columns.dependOnParameters ? null : query.analyzed().schema();
    } catch (Exception e) {
      if (markers.count() == 0 || columns.failsWithAnyValues(e)) Platform.throwException(e);
      return null;
    }
  }

  /** For a refusal, and for a table or a column that is missing. */
  private boolean failsWithAnyValues(Exception failure) {
    String state = failure instanceof SparkThrowable known ? known.getSqlState() : null;
    return "42501".equals(state) || "42P01".equals(state)
        || ("42703".equals(state) && !dependOnParameters);
  }

  /** As WITH ... MERGE and FROM ... INSERT do. */
  private static boolean writes(LogicalPlan parsed) {
    return !(parsed instanceof Command)
        && parsed.exists(node -> node instanceof Command || node instanceof ParsedStatement);
  }

  private Literal standIn(List<LogicalPlan> places) {
    if (places.stream().noneMatch(Columns::keepsColumns)) dependOnParameters = true;
    return Markers.countsRows(places.get(places.size() - 1))
        ? new Literal(1, DataTypes.IntegerType)
        : new Literal(null, DataTypes.NullType);
  }

  private static boolean keepsColumns(LogicalPlan node) {
    return node instanceof Filter || node instanceof UnresolvedHaving || node instanceof Join
        || node instanceof Sort || Markers.countsRows(node);
  }
}
