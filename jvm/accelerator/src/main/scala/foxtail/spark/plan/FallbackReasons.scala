package foxtail.spark.plan

import org.apache.spark.sql.ExtendedExplainGenerator
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanHelper

/** The section of EXPLAIN that says why operators were left to Spark. */
final class FallbackReasons extends ExtendedExplainGenerator with AdaptiveSparkPlanHelper {
  override def title: String = "accelerator"

  override def generateExtendedInfo(plan: SparkPlan): String =
    collectWithSubqueries(plan) {
      case node if !node.nodeName.startsWith("Foxtail") =>
        FallbackReasons.of(node).map(reason => s"${node.nodeName} [FOXTAIL-FALLBACK: $reason]")
    }.flatten.distinct.mkString("\n")
}

object FallbackReasons {
  private val Tag = TreeNodeTag[Seq[String]]("foxtail.fallback")

  def of(node: SparkPlan): Seq[String] = node.getTagValue(Tag).getOrElse(Nil)

  def note(node: SparkPlan, reasons: Seq[String]): SparkPlan = {
    node.setTagValue(Tag, reasons)
    node
  }
}
