package foxtail.spark.access

import scala.jdk.CollectionConverters._
import scala.util.control.NonFatal

import org.apache.spark.sql.catalyst.analysis.{MultiInstanceRelation, UnresolvedAttribute}
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser
import org.apache.spark.sql.catalyst.plans.logical.{Filter, LogicalPlan, Project}
import org.apache.spark.sql.classic.SparkSession
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.StringType

/** Makes what a user sees of one table. */
private final class Narrowing(session: SparkSession, principal: Principal, name: Name) {

  /** The result has the relation's columns, with NULL in those that are `hidden`. */
  def of(
      relation: LogicalPlan,
      hidden: AttributeSet,
      masks: Map[ExprId, Rules.Rule],
      filters: java.util.List[String]): LogicalPlan = neutrally {
    // The true values get ids of their own, so that no node above can refer to them.
    val source = relation.asInstanceOf[MultiInstanceRelation].newInstance()
    val rows = filters.asScala.map(CatalystSqlParser.parseExpression).reduceOption[Expression](And)
      .fold(source)(condition => Barrier(Filter(condition, source)))
    val columns = relation.output.zip(source.output).map { case (seen, stored) =>
      val value =
        if (hidden.contains(seen)) Literal(null, seen.dataType)
        else masks.get(seen.exprId).fold[Expression](stored)(masked(stored, _))
      Alias(value, seen.name)(seen.exprId, seen.qualifier)
    }
    Project(columns, rows)
  }

  private def masked(column: Attribute, mask: Rules.Rule): Expression = {
    val value =
      if (mask.kind == "expression") CatalystSqlParser.parseExpression(mask.expression)
      else if (mask.kind == "nullify" || !column.dataType.isInstanceOf[StringType]) Literal(null)
      else CatalystSqlParser.parseExpression(Narrowing.Masks(mask.kind)).transform {
        case _: UnresolvedAttribute => column
      }
    Cast(value, column.dataType)
  }

  // In the user's session, their own functions, variables and settings could change its meaning.
  private def neutrally(build: => LogicalPlan): LogicalPlan = try {
    val state = Narrowing.neutralSession(session).sessionState
    val plan = SQLConf.withExistingConf(state.conf)(state.executePlan(build).analyzed)
    plan.transformAllExpressions {
      case _: CurrentUser => Literal(principal.user)
      case foreign @ (_: VariableReference | _: SubqueryExpression) =>
        throw new IllegalArgumentException(s"${foreign.sql} is not one of the table's columns")
    }
  } catch {
    case NonFatal(cause) =>
      // Spark's message would quote the rule, and suggest columns that are hidden.
      Narrowing.log.warn(s"A filter or mask on $name cannot be computed: ${cause.getMessage}")
      throw new Refusal(s"A filter or mask on $name cannot be computed; the engine's log says why")
  }
}

private object Narrowing {
  private val Masks = Map(
    "redact" -> "CASE WHEN v IS NOT NULL THEN '****' END",
    "hash" -> "sha2(CAST(v AS BINARY), 256)",
    "last4" -> "concat('****', CASE WHEN length(v) > 4 THEN right(v, 4) ELSE left(v, 0) END)")

  private val log = org.slf4j.LoggerFactory.getLogger(classOf[Narrowing])
  private var neutral: SparkSession = _

  private def neutralSession(any: SparkSession): SparkSession = synchronized {
    if (neutral == null) {
      val session = any.newSession()
      Principal.bind(session, "", false)
      neutral = session
    }
    neutral
  }
}
