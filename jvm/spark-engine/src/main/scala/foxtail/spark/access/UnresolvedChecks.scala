package foxtail.spark.access

import java.util.Locale

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.analysis._
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.classic.SparkSession

import foxtail.spark.access.Need._

/** Refuses what the analyser itself would carry out: opening files, procedures and some queries. */
private final class UnresolvedChecks(session: SparkSession) extends Rule[LogicalPlan] {
  override def apply(plan: LogicalPlan): LogicalPlan = {
    val principal = Principal.of(session)
    if (!principal.confined) return plan
    val judge = Judge.of(session)
    // Spark runs this again for each subquery, view and IDENTIFIER().
    for (need <- plan.flatMap(needs)) {
      judge.fold(Judge.checkConfined(principal, need))(_.check(need))
    }
    plan
  }

  private def needs(node: LogicalPlan): Seq[Need] = node match {
    case source: UnresolvedDataSource => UnresolvedChecks.needs(source)
    case _: Call => Seq(Unsupported("call procedures"))
    case RelationTimeTravel(table, time, _) =>
      val queries = time.exists(_.exists(_.isInstanceOf[SubqueryExpression]))
      needs(table) ++ Option.when(queries)(Unsupported("use a subquery in TIMESTAMP AS OF"))
    // With another delimiter, say, a masked column's values would turn up in its neighbour.
    case table: UnresolvedRelation =>
      val keys = table.options.keySet.asScala.toSeq.filterNot(UnresolvedChecks.TableOptions)
      Options(keys) +: keys.map(key => Unsupported(s"use the option $key on a table"))
    case insert: InsertIntoStatement => needs(insert.table)
    // To find a table's columns, a SerDe reads whatever its properties point to.
    case create: CreateTable => StorageNeeds.described(create.tableSpec)
    case create: CreateTableAsSelect => StorageNeeds.described(create.tableSpec)
    case _ => Nil
  }
}

private object UnresolvedChecks {
  private val TableOptions =
    Set("versionAsOf", "timestampAsOf", UnresolvedRelation.REQUIRED_WRITE_PRIVILEGES)
      .map(_.toLowerCase(Locale.ROOT))

  /** Notes its paths too, since a refusal leaves no plan for the Guard to see. */
  def needs(source: UnresolvedDataSource): Seq[Need] = {
    val paths = source.paths ++ pathsIn(source.options.originalMap)
    Trail.note(paths.asJava)
    Seq(Format(source.format, ofTable = false), Options(source.options.keys)) ++
      paths.map(OnPath(Rules.SELECT, _))
  }
}
