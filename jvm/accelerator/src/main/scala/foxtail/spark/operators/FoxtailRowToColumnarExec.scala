package foxtail.spark.operators

import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.execution.{RowToColumnarTransition, SparkPlan}
import org.apache.spark.sql.vectorized.ColumnarBatch

import foxtail.spark.plan.Step

/** Starts a pipeline from rows, which it writes straight into native columns. */
final case class FoxtailRowToColumnarExec(child: SparkPlan)
    extends FoxtailExec
    with PassesRowsOn
    with RowToColumnarTransition {
  override protected def steps(bind: Bind): Seq[Step] = Nil
  override protected def details(maxFields: Int): String = ""
  override protected def withNewChildInternal(input: SparkPlan): SparkPlan = copy(child = input)
  override def doExecuteBroadcast[T](): Broadcast[T] = child.executeBroadcast()

  override protected def doExecuteColumnar(): RDD[ColumnarBatch] =
    Tasks.map(child.execute())(Segment(Nil, types(child), types(child), metrics).fromRows)
}
