package foxtail.spark.access

import org.apache.spark.sql.catalyst.analysis.ResolvedNamespace
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan

/** One thing that a command asks of its user. */
private sealed trait Need

private object Need {
  // These hold for every confined user.
  final case class Never(action: String) extends Need
  final case class Setting(key: String) extends Need
  final case class Options(keys: Iterable[String]) extends Need
  final case class Format(name: String, ofTable: Boolean) extends Need

  // The others hold under rules.
  final case class Unsupported(action: String) extends Need
  final case class OnDatabase(privilege: String, database: String) extends Need
  final case class OnTable(privilege: String, table: Name) extends Need
  final case class OnColumns(privilege: String, table: Name, columns: Seq[String]) extends Need
  final case class OnAllColumns(privilege: String, table: Name) extends Need
  final case class OnPath(privilege: String, path: String) extends Need
  final case class SeeAll(table: Name) extends Need
  final case class DatabaseShown(database: String) extends Need
  final case class TableShown(table: Name) extends Need
  final case class DropAllIn(catalog: String, namespace: Seq[String]) extends Need
  /** A query that the command holds, but not as its child. */
  final case class Query(plan: LogicalPlan) extends Need
  /** Spark fills a new table with a command of its own, which needs no privilege. */
  final case class Fills(table: Name, folder: () => Option[String], replaces: Boolean) extends Need
  /** The needs of a command that may be such a one. */
  final case class UnlessFilling(table: Option[Name], folder: Option[String], needs: Seq[Need])
      extends Need

  /** The tables and paths that it names, for the audit log. */
  def subjects(need: Need): Seq[String] = need match {
    case OnTable(_, table) => Seq(table.toString)
    case OnColumns(_, table, _) => Seq(table.toString)
    case OnAllColumns(_, table) => Seq(table.toString)
    case SeeAll(table) => Seq(table.toString)
    case TableShown(table) => Seq(table.toString)
    case OnPath(_, path) => Seq(path)
    case Query(plan) => Reads.subjects(plan)
    case UnlessFilling(_, _, needs) => needs.flatMap(subjects)
    case _ => Nil
  }

  def pathsIn(options: Map[String, String]): Seq[String] =
    options.toSeq.collect { case (key, path) if Allowed.PATH_OPTIONS.matcher(key).matches => path }

  def dropAllIn(namespace: ResolvedNamespace): Need =
    DropAllIn(namespace.catalog.name, namespace.namespace)
}
