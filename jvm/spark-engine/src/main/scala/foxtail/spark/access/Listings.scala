package foxtail.spark.access

import scala.util.Try

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.analysis.ResolvedNamespace
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.classic.SparkSession
import org.apache.spark.sql.execution.command._
import org.apache.spark.unsafe.types.UTF8String

/** Takes what is hidden out of SHOW and DESCRIBE. */
private final class Listings(session: SparkSession, judge: Judge) {
  import judge.rules

  /** Runs the plan if it is a listing, and returns the rows to show in its place. */
  def sift(plan: LogicalPlan): LogicalPlan = plan match {
    case ShowNamespacesCommand(parent: ResolvedNamespace, _, _) =>
      rowsOf(plan)(_.filter { row =>
        val name = row.getString(0)
        val parts = Try(CatalystSqlParser.parseMultipartIdentifier(name)).getOrElse(Seq(name))
        rules.shows(Rules.database(parent.catalog.name, parts.mkString(".")))
      })
    case _: ShowTablesCommand | _: ShowViewsCommand => tables(plan, None)
    case ShowTables(namespace: ResolvedNamespace, _, _) => tables(plan, Some(namespace))
    case ShowTablesExtended(namespace: ResolvedNamespace, _, _) => tables(plan, Some(namespace))
    case describe: DescribeTableCommand => columns(plan, Name.of(describe.table))
    case show: ShowColumnsCommand => columns(plan, Name.of(show.tableName))
    case _: DescribeRelation | _: ShowColumns => columns(plan, Name.of(plan.children.head))
    case _ => plan
  }

  /** A row has a database, a table, whether that is temporary, and perhaps its details. */
  private def tables(plan: LogicalPlan, namespace: Option[ResolvedNamespace]): LogicalPlan =
    rowsOf(plan)(_.flatMap { row =>
      val name = namespace.filterNot(_ => row.getBoolean(2)) match {
        case Some(in) => Some(Name(in.catalog.name, in.namespace, row.getString(1)))
        case None => Some(row.getString(0)).filter(_.nonEmpty).map(Name.in(_, row.getString(1)))
      }
      if (name.exists(table => !rules.shows(table.database, table.table))) None
      else if (row.numFields < 4 || name.forall(judge.seesAll)) Some(row)
      else Some(InternalRow(row.getUTF8String(0), row.getUTF8String(1), row.getBoolean(2),
        outline(row.getString(3))))
    })

  // The other lines have columns and statistics.
  private def outline(details: String): UTF8String = {
    val kept = "(?s)(Database|Table|Type|Provider): .*"
    UTF8String.fromString(details.linesWithSeparators.filter(_.matches(kept)).mkString)
  }

  private def columns(plan: LogicalPlan, name: Option[Name]): LogicalPlan =
    name.map(judge.owner).filterNot(judge.seesAll).fold(plan) { table =>
      // After the columns come partitions and details, under a heading.
      rowsOf(plan)(_.takeWhile(_.getString(0).matches("(?s)[^#].*")).filter { row =>
        rules.showsColumn(table.database, table.table, unquoted(row.getString(0)))
      })
    }

  private def unquoted(column: String): String =
    if (column.matches("(?s)`.*`")) column.drop(1).dropRight(1).replace("``", "`") else column

  private def rowsOf(command: LogicalPlan)(keep: Seq[InternalRow] => Seq[InternalRow]) = {
    val all = session.sessionState.planner.plan(command).next().executeCollect()
    LocalRelation(command.output, keep(all.toSeq)): LogicalPlan
  }
}
