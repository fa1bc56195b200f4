package foxtail.spark.access

import java.util.Locale

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.analysis._
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap
import org.apache.spark.sql.classic.SparkSession
import org.apache.spark.sql.connector.catalog.{Column, Table, TableCapability}
import org.apache.spark.sql.internal.SQLConf

/**
 * Runs as names get resolved. It stops at a hidden table before an error could list its columns,
 * and reads parquet.`/path` in Spark's stead, once the path is known to be allowed.
 */
private final class ResolvedChecks(session: SparkSession) extends Rule[LogicalPlan] {
  override def apply(plan: LogicalPlan): LogicalPlan = Judge.of(session).fold(plan) { judge =>
    plan match {
      case _: LeafNodeWithoutStats => lookUp(judge, plan)
      case _ =>
        plan.foreach(checkShown(judge, plan, _))
        plan.resolveOperatorsUp {
          case UnresolvedRelation(Seq(format, path), _, false) if isFile(format, path) =>
            val none = CaseInsensitiveMap(Map.empty[String, String])
            val source = UnresolvedDataSource(format, None, none, isStreaming = false, Seq(path))
            UnresolvedChecks.needs(source).foreach(judge.check)
            source
        }
    }
  }

  private def isFile(format: String, path: String): Boolean =
    Allowed.FILE_FORMATS.contains(format.toLowerCase(Locale.ROOT)) && path.contains("/") &&
      session.sparkContext.getConf.getBoolean(SQLConf.RUN_SQL_ON_FILES.key, true)

  private def checkShown(judge: Judge, plan: LogicalPlan, node: LogicalPlan): Unit = {
    val (privilege, name) = node match {
      case insert: InsertIntoStatement => (Rules.INSERT, Name.ofTarget(insert.table))
      case _: LeafNodeWithoutStats => (Rules.SELECT, None)
      case _ => (Rules.SELECT, Name.of(node))
    }
    for (table <- name if !judge.shows(table)) {
      Trail.note((table.toString +: Reads.subjects(plan)).asJava)
      throw judge.principal.lacks(privilege, s"the table $table")
    }
  }

  /** A plan that is only a name is one of spark.catalog's questions. */
  private def lookUp(judge: Judge, plan: LogicalPlan): LogicalPlan = plan match {
    case _: ResolvedIdentifier => plan
    case database: ResolvedNamespace =>
      if (judge.rules.shows(Name.databaseOf(database))) plan
      else throw new NoSuchNamespaceException(database.namespace)
    case _ =>
      (plan, Name.of(plan)) match {
        case (_, Some(name)) if !judge.shows(name) =>
          throw new NoSuchTableException(name.identifier)
        case (found: ResolvedTable, Some(name)) if !found.table.isInstanceOf[Shown] =>
          val table = judge.owner(name)
          val (shown, hidden) = found.table.columns.partition { column =>
            judge.rules.showsColumn(table.database, table.table, column.name)
          }
          if (hidden.isEmpty) plan else found.copy(table = new Shown(found.table, shown))
        case _ => plan
      }
  }
}

/** A table's description without its hidden columns. */
private final class Shown(table: Table, shown: Array[Column]) extends Table {
  override def name: String = table.name
  override def columns: Array[Column] = shown
  override def properties: java.util.Map[String, String] = table.properties
  override def capabilities: java.util.Set[TableCapability] = java.util.Set.of()
}
