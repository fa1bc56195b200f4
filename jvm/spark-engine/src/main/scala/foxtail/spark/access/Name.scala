package foxtail.spark.access

import org.apache.spark.sql.catalyst.TableIdentifier
import org.apache.spark.sql.catalyst.analysis._
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation
import org.apache.spark.sql.catalyst.plans.logical.{LogicalPlan, SubqueryAlias, View}
import org.apache.spark.sql.connector.catalog.{CatalogPlugin, Identifier}
import org.apache.spark.sql.execution.datasources.LogicalRelation
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation

/** A table or view that is not a session's own. */
private final case class Name(catalog: String, namespace: Seq[String], table: String) {
  def database: String = Rules.database(catalog, namespace.mkString("."))
  def identifier: Identifier = Identifier.of(namespace.toArray, table)
  override def toString: String = s"$database.$table"
}

private object Name {
  def in(database: String, table: String): Name = Name(Rules.SESSION_CATALOG, Seq(database), table)

  def in(catalog: CatalogPlugin, identifier: Identifier): Name =
    Name(catalog.name, identifier.namespace.toSeq, identifier.name)

  /** None if it has no database, as a temporary view has none. */
  def of(identifier: TableIdentifier): Option[Name] =
    identifier.database.map(in(_, identifier.table))

  /** What this node reads or stands for. */
  def of(plan: LogicalPlan): Option[Name] = plan match {
    case relation: LogicalRelation => relation.catalogTable.flatMap(table => of(table.identifier))
    case relation: HiveTableRelation => of(relation.tableMeta.identifier)
    case relation: DataSourceV2Relation =>
      relation.catalog.zip(relation.identifier).map { case (catalog, name) => in(catalog, name) }
    case view: View => of(view.desc.identifier)
    case table: ResolvedTable => Some(in(table.catalog, table.identifier))
    case view: ResolvedPersistentView => Some(in(view.catalog, view.identifier))
    case ResolvedTempView(name, _) => name.namespace.headOption.map(in(_, name.name))
    case name: ResolvedIdentifier => Some(in(name.catalog, name.identifier))
    case _ => None
  }

  /** The table that a command changes. */
  def ofTarget(plan: LogicalPlan): Option[Name] = plan match {
    case alias: SubqueryAlias => ofTarget(alias.child)
    case view: View if view.isTempView => ofTarget(view.child)
    case _ => of(plan)
  }

  def databaseOf(namespace: ResolvedNamespace): String =
    Rules.database(namespace.catalog.name, namespace.namespace.mkString("."))
}
