package foxtail.spark.operators

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.catalyst.util.truncatedString
import org.apache.spark.sql.execution.{ColumnarToRowExec, ScalarSubquery, SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}
import org.apache.spark.sql.types.DataType
import org.apache.spark.sql.vectorized.ColumnarBatch

import foxtail.spark.{Facts, Native, Node}
import foxtail.spark.dispatch.Roots
import foxtail.spark.plan.{Describer, Step}

/** Where a node's expressions would run: what is dispatched, and reasons to fall back. */
final case class Verdict(dispatched: Seq[String], fallbacks: Seq[String])

/** A plan node that runs in native pipelines. */
trait FoxtailPlan extends SparkPlan {

  /** Binds an expression to a list of columns, and gives each subquery its value or a stand-in. */
  protected type Bind = (Expression, Seq[Attribute]) => Expression

  protected def steps(bind: Bind): Seq[Step]

  /** What EXPLAIN prints after the name. */
  protected def details(maxFields: Int): String

  /** The expressions that run in the JVM dispatcher, for EXPLAIN. */
  def dispatched: Seq[String]

  def withDispatched(names: Seq[String]): FoxtailPlan

  final def arguments: String = details(conf.maxToStringFields)

  def judge(): Verdict = {
    val answers = steps(bindForJudge).flatMap(ask)
    def texts(kind: String) = answers.filter(_.kind == kind).map(_.text("text")).distinct
    Verdict(texts("dispatched"), texts("fallback"))
  }

  /** Whether one of these could raise an error or have an effect. */
  def mayFail(values: Seq[Expression]): Boolean = values.nonEmpty && {
    val input = AttributeSet(values).toSeq
    val step = Step.Project(Seq(values.map(bindForJudge(_, input))), input.size)
    ask(step).exists(answer => answer.kind == "fallible" || answer.kind == "dispatched")
  }

  override def supportsColumnar: Boolean = true

  override lazy val metrics: Map[String, SQLMetric] = Map(
    "numOutputRows" -> SQLMetrics.createMetric(sparkContext, "number of output rows"),
    "time" -> SQLMetrics.createNanoTimingMetric(sparkContext, "time in operator")) ++ moreMetrics

  protected def moreMetrics: Map[String, SQLMetric] = Map.empty

  protected def memoryMetrics: Map[String, SQLMetric] = Map(
    "peakMemory" -> SQLMetrics.createSizeMetric(sparkContext, "peak memory"),
    "spillSize" -> SQLMetrics.createSizeMetric(sparkContext, "spill size"))

  override def simpleString(maxFields: Int): String =
    (Seq(statePrefix + nodeName) ++ info ++ Seq(details(maxFields))).mkString(" ").trim

  override def verboseStringWithOperatorId(): String =
    (Seq(formattedNodeName) ++ info :+ s"Arguments: $arguments")
      .mkString("", "\n", "\n")

  protected def list(items: Seq[Any], maxFields: Int): String =
    truncatedString(items, "[", ", ", "]", maxFields)

  // Some of Spark's rules take a node out of its plan and run it alone.
  override protected def doExecute(): RDD[InternalRow] = ColumnarToRowExec(this).execute()

  protected def types(plan: SparkPlan): Array[DataType] = plan.output.map(_.dataType).toArray

  /** Only once the subqueries have run. */
  protected def bindForRun: Bind = bind(_.toLiteral)

  private def info: Option[String] = Option.when(dispatched.nonEmpty)(
    dispatched.mkString("[FOXTAIL-INFO: JVM codegen dispatcher: ", ", ", "]"))

  private def ask(step: Step): Seq[Node] =
    Node.decode(Native.judge(step.describe(new Describer).encode, Facts)).children

  private def bindForJudge: Bind = (expression, input) => {
    val standIn = (subquery: ScalarSubquery) => BoundReference(0, subquery.dataType, true)
    val bound = bind(standIn)(expression, input)
    Roots.checkConstants(bound)
    bound
  }

  private def bind(valueOf: ScalarSubquery => Expression): Bind = (expression, input) =>
    BindReferences.bindReference(
      expression.transform { case subquery: ScalarSubquery => valueOf(subquery) }, input)
}

/** A node whose steps follow its child's, in the same pipeline. */
trait FoxtailExec extends UnaryExecNode with FoxtailPlan {
  override protected def doExecuteColumnar(): RDD[ColumnarBatch] =
    Segment(steps(bindForRun), types(child), types(this), metrics).after(child.executeColumnar())
}

/** A node that yields some or all of its child's rows as they are, and dispatches nothing. */
trait PassesRowsOn extends UnaryExecNode with FoxtailPlan {
  override def output: Seq[Attribute] = child.output
  override def outputPartitioning: Partitioning = child.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = child.outputOrdering
  override def dispatched: Seq[String] = Nil
  override def withDispatched(names: Seq[String]): FoxtailPlan = this
}
