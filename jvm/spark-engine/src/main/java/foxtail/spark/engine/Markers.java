package foxtail.spark.engine;

import static scala.jdk.javaapi.CollectionConverters.asJava;
import static scala.jdk.javaapi.CollectionConverters.asScala;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.Token;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.catalyst.analysis.PosParameter;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;
import org.apache.spark.sql.catalyst.parser.UpperCaseCharStream;
import org.apache.spark.sql.catalyst.plans.logical.CompoundBody;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Offset;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.SupervisingCommand;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedWith;
import org.apache.spark.sql.execution.command.RunnableCommand;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.LongType;
import scala.Tuple3;

/**
 * The {@code ?} markers of one statement, which are replaced in its parsed plan. So no value is
 * ever read as SQL, and access rules see the plan that literals would have given.
 *
 * <p>SparkSession.sql() will not do: Spark 4.1 writes the values into the text, where {@code 1-?}
 * with a negative one starts a comment, and it mixes up more than four of them.
 */
final class Markers {
  /** The values do not suit the markers. */
  static final class Mismatch extends IllegalArgumentException implements SparkThrowable {
    private static final long serialVersionUID = 1;

    Mismatch(String message) {
      super(message);
    }

    @Override
    public String getCondition() {
      return "INVALID_SQL_ARG";
    }

    @Override
    public String getSqlState() {
      return "07001";
    }
  }

  private final LogicalPlan parsed;
  private final List<Integer> offsets = new ArrayList<>();

  Markers(String sql, LogicalPlan parsed) {
    this.parsed = parsed;
    // To SET and ADD JAR, a question mark is text.
    if (parsed instanceof RunnableCommand && !(parsed instanceof SupervisingCommand)) return;
    SqlBaseLexer lexer = new SqlBaseLexer(new UpperCaseCharStream(CharStreams.fromString(sql)));
    lexer.removeErrorListeners();
    for (Token token = lexer.nextToken(); token.getType() != Token.EOF; token = lexer.nextToken()) {
      if (token.getType() == SqlBaseLexer.QUESTION) offsets.add(token.getStartIndex());
    }
  }

  int count() {
    return offsets.size();
  }

  LogicalPlan bind(List<Literal> values) {
    if (values.size() != count()) {
      throw new Mismatch("The statement has " + count()
          + (count() == 1 ? " parameter" : " parameters") + ", but was given " + values.size());
    }
    return replace((index, places) -> {
      Literal value = values.get(index);
      // Python's integers have 64 bits, which LIMIT refuses.
      boolean narrow = countsRows(places.get(places.size() - 1))
          && value.dataType() instanceof LongType && value.value() instanceof Long rows
          && rows == rows.intValue();
      return narrow ? new Literal(((Long) value.value()).intValue(), DataTypes.IntegerType) : value;
    });
  }

  static boolean countsRows(LogicalPlan node) {
    return node instanceof GlobalLimit || node instanceof LocalLimit || node instanceof Offset;
  }

  /**
   * {@code value} gets a marker's index, and the nodes whose expressions it is in, outermost
   * first.
   */
  LogicalPlan replace(BiFunction<Integer, List<LogicalPlan>, Literal> value) {
    if (count() == 0) return parsed;
    if (parsed instanceof CompoundBody) throw new Mismatch("A script cannot have parameters");
    Walk walk = new Walk(value);
    LogicalPlan bound = walk.plan(parsed);
    int missed = walk.replaced.nextClearBit(0);
    if (missed < count()) {
      throw new Mismatch("Parameter " + (missed + 1) + " is in a place where Spark takes none");
    }
    return bound;
  }

  private final class Walk {
    private final BiFunction<Integer, List<LogicalPlan>, Literal> value;
    private final List<LogicalPlan> places = new ArrayList<>();
    private final BitSet replaced = new BitSet();

    Walk(BiFunction<Integer, List<LogicalPlan>, Literal> value) {
      this.value = value;
    }

    LogicalPlan plan(LogicalPlan node) {
      if (node instanceof SupervisingCommand command) {
        return command.withTransformedSupervisedPlan(this::plan);
      }
      if (node instanceof UnresolvedWith with) { // Its definitions are not among its children.
        var definitions =
            asJava(with.cteRelations())
                .stream()
                .map(cte -> new Tuple3<>(cte._1(), (SubqueryAlias) plan(cte._2()), cte._3()))
                .toList();
        return new UnresolvedWith(
            plan(with.child()), asScala(definitions).toList(), with.allowRecursion());
      }
      LogicalPlan parent = node.mapChildren(this::plan);
      places.add(parent);
      LogicalPlan result = parent.mapExpressions(this::expression);
      places.remove(places.size() - 1);
      return result;
    }

    private Expression expression(Expression node) {
      if (node instanceof PosParameter marker) {
        int index = Collections.binarySearch(offsets, marker.pos());
        if (index < 0) return node; // The parser was given another text. Spark reports it unbound.
        replaced.set(index);
        return value.apply(index, places);
      }
      if (node instanceof SubqueryExpression subquery) {
        return subquery.withNewPlan(plan(subquery.plan())).mapChildren(this::expression);
      }
      return node.mapChildren(this::expression);
    }
  }
}
