package foxtail.spark.access

import org.apache.spark.sql.SaveMode
import org.apache.spark.sql.catalyst.catalog.CatalogTable
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan

/**
 * Matches the command behind saveAsTable, whose class is private to Spark. It drops an old table
 * itself, and leaves the rest to a CREATE TABLE AS of its own.
 */
private object SaveAsTable {
  def unapply(plan: LogicalPlan): Option[(CatalogTable, SaveMode, LogicalPlan)] =
    Some(plan).filter(_.nodeName == "SaveAsV1TableCommand").map(_.productIterator.toSeq).collect {
      case Seq(table: CatalogTable, mode: SaveMode, query: LogicalPlan) => (table, mode, query)
    }
}
