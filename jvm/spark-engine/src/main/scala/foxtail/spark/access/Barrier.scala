package foxtail.spark.access

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.logical.{Filter, LogicalPlan, UnaryNode}
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution.{SparkPlan, SparkStrategy, UnaryExecNode}

/**
 * Stands above a row filter. No optimiser knows this node, so none moves a user's expression below
 * it, where an error could show a value from a hidden row.
 */
final case class Barrier(child: LogicalPlan) extends UnaryNode {
  override def output: Seq[Attribute] = child.output
  override protected def withNewChildInternal(newChild: LogicalPlan): Barrier = copy(newChild)
}

/** Does the same for generated code, and for the accelerator. */
final case class BarrierExec(child: SparkPlan) extends UnaryExecNode {
  override def output: Seq[Attribute] = child.output
  override def outputPartitioning: Partitioning = child.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = child.outputOrdering
  override protected def doExecute(): RDD[InternalRow] = child.execute()
  override protected def withNewChildInternal(newChild: SparkPlan): BarrierExec = copy(newChild)
}

private object PlanBarrier extends SparkStrategy {
  override def apply(plan: LogicalPlan): Seq[SparkPlan] = plan match {
    case Barrier(child) => Seq(BarrierExec(planLater(child)))
    case _ => Nil
  }
}

/** Lets comparisons with constants through, which cannot fail, so that scans still skip files. */
private object PushHarmlessFilters extends Rule[LogicalPlan] with PredicateHelper {
  override def apply(plan: LogicalPlan): LogicalPlan =
    if (!Principal.anyConfined) plan
    else plan.transform { case filter @ Filter(condition, Barrier(child)) =>
      val (below, above) = splitConjunctivePredicates(condition).partition(isHarmless)
      below.reduceOption[Expression](And).fold[LogicalPlan](filter) { harmless =>
        val barrier = Barrier(Filter(harmless, child))
        above.reduceOption[Expression](And).fold[LogicalPlan](barrier)(Filter(_, barrier))
      }
    }

  private def isHarmless(condition: Expression): Boolean = condition match {
    case _: AttributeReference | _: Literal => true
    case _: And | _: Or | _: Not | _: BinaryComparison | _: In | _: InSet | _: IsNull |
        _: IsNotNull =>
      condition.children.forall(isHarmless)
    case _ => false
  }
}
