package foxtail.spark.operators

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.physical._
import org.apache.spark.sql.execution._

import foxtail.spark.plan.Step

final case class FoxtailProjectExec(
    projectList: Seq[NamedExpression],
    child: SparkPlan,
    dispatched: Seq[String] = Nil)
    extends FoxtailExec
    with PartitioningPreservingUnaryExecNode
    with OrderPreservingUnaryExecNode {
  override def output: Seq[Attribute] = projectList.map(_.toAttribute)
  override protected def outputExpressions: Seq[NamedExpression] = projectList
  override protected def orderingExpressions: Seq[SortOrder] = child.outputOrdering
  override def withDispatched(names: Seq[String]): FoxtailPlan = copy(dispatched = names)
  override protected def details(maxFields: Int): String = list(projectList, maxFields)
  override protected def withNewChildInternal(input: SparkPlan): SparkPlan = copy(child = input)

  override protected def steps(bind: Bind): Seq[Step] =
    Seq(Step.Project(Seq(projectList.map(bind(_, child.output))), child.output.size))
}

final case class FoxtailExpandExec(
    projections: Seq[Seq[Expression]],
    output: Seq[Attribute],
    child: SparkPlan,
    dispatched: Seq[String] = Nil)
    extends FoxtailExec {
  @transient override lazy val references: AttributeSet =
    AttributeSet(projections.flatten.flatMap(_.references))
  override def withDispatched(names: Seq[String]): FoxtailPlan = copy(dispatched = names)
  override protected def withNewChildInternal(input: SparkPlan): SparkPlan = copy(child = input)

  override protected def details(maxFields: Int): String =
    s"${list(projections.map(list(_, maxFields)), maxFields)}, ${list(output, maxFields)}"

  override protected def steps(bind: Bind): Seq[Step] =
    Seq(Step.Project(projections.map(_.map(bind(_, child.output))), child.output.size))
}

final case class FoxtailFilterExec(
    condition: Expression,
    child: SparkPlan,
    dispatched: Seq[String] = Nil)
    extends FoxtailExec
    with PredicateHelper {
  @transient override lazy val output: Seq[Attribute] = FilterExec(condition, child).output
  override def outputPartitioning: Partitioning = child.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = child.outputOrdering
  override def withDispatched(names: Seq[String]): FoxtailPlan = copy(dispatched = names)
  override protected def details(maxFields: Int): String = condition.toString
  override protected def withNewChildInternal(input: SparkPlan): SparkPlan = copy(child = input)

  override protected def steps(bind: Bind): Seq[Step] =
    Seq(Step.Filter(conditions.map(bind(_, child.output)), child.output.size))

  // The order decides which rows can raise an error, so it is that of Spark's generated code: a
  // column's null check comes just before its first use, and the other null checks come last.
  def conditions: Seq[Expression] = {
    val (nullChecks, tests) = splitConjunctivePredicates(condition).partition {
      case IsNotNull(value) => isNullIntolerant(value) && value.references.subsetOf(child.outputSet)
      case _ => false
    }
    val unused = nullChecks.toBuffer
    val ordered = tests.flatMap { test =>
      val checks = unused.filter(_.children.head match {
        case column: Attribute => test.references.contains(column)
        case _ => false
      })
      unused --= checks
      checks :+ test
    }
    ordered ++ unused
  }
}

/** Keeps the rows of each partition from `offset` up to `end`, or to the last if that is -1. */
final case class FoxtailLimitExec(end: Int, offset: Int, global: Boolean, child: SparkPlan)
    extends FoxtailExec
    with PassesRowsOn {
  override protected def details(maxFields: Int): String = s"$end, $offset"
  override protected def withNewChildInternal(input: SparkPlan): SparkPlan = copy(child = input)

  override def requiredChildDistribution: Seq[Distribution] =
    Seq(if (global) AllTuples else UnspecifiedDistribution)

  override protected def steps(bind: Bind): Seq[Step] =
    Seq(Step.Limit(offset, if (end < 0) -1 else end - offset))
}
