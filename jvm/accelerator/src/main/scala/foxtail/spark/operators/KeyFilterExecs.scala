package foxtail.spark.operators

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.physical.{BroadcastPartitioning, Partitioning}
import org.apache.spark.sql.execution.{CoalescedPartitionSpec, SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.adaptive._
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS
import org.apache.spark.sql.vectorized.ColumnarBatch

import foxtail.spark.plan.{Keyed, Step}

/** Drops most of the rows whose keys the source lacks, and no others. */
final case class FoxtailKeyFilterExec(
    keys: Seq[Expression],
    @transient source: KeySource,
    child: SparkPlan)
    extends PassesRowsOn {
  override protected def withNewChildInternal(input: SparkPlan): SparkPlan = copy(child = input)
  override protected def details(maxFields: Int): String = s"${list(keys, maxFields)}, $source"

  override protected def steps(bind: Bind): Seq[Step] = {
    val input = Keyed.by(Seq(KeySource.codeOf(keys)), child.output, bind)
    input.steps :+ Step.KeyFilter(input)
  }

  override protected def doExecuteColumnar(): RDD[ColumnarBatch] = {
    val codes = source.codes
    val filtering = Segment(steps(bindForRun), types(child), types(this), metrics)
    Tasks.map(child.executeColumnar()) { (index, batches) =>
      filtering.after(index, batches, Some(codes.open(index)))
    }
  }
}

/** Some columns of a native exchange that has run. Two are equal if their rows are. */
final class KeySource(val stage: QueryStageExec, val ordinals: Seq[Int]) {

  /** One column, of each row's code. For a shuffle this runs a job. */
  private[operators] lazy val codes: BroadcastInput = stage.session.withActive {
    val columns = ordinals.map(at => BoundReference(at, stage.output(at).dataType, true))
    val code = KeySource.codeOf(columns)
    val coding = Step.Project(Seq(Seq(code)), stage.output.size)
    val (input, output) = (stage.output.map(_.dataType).toArray, Array(code.dataType))
    stage match {
      case shuffle: ShuffleQueryStageExec =>
        val pack = Step.Pack(Keyed(Seq(AttributeReference("code", code.dataType)()), Nil), 1)
        val blocks = Blocks.pack(readerOf(shuffle), Seq(coding, pack), Map.empty)
        val sent = blocks.context.broadcast(Blocks.collect(blocks))
        new BroadcastInput(sent, Segment(Nil, output, output))
      case _ => new BroadcastInput(stage.executeBroadcast(), Segment(Seq(coding), input, output))
    }
  }

  private def readerOf(stage: ShuffleQueryStageExec): SparkPlan = {
    val partitions = stage.shuffle.numPartitions
    val tasks = (stage.getRuntimeStatistics.sizeInBytes / KeySource.BytesPerTask).toInt + 1
    val specs = (0 until partitions).grouped((partitions + tasks - 1) / tasks).map { range =>
      CoalescedPartitionSpec(range.head, range.last + 1, 0)
    }
    AQEShuffleReadExec(stage, specs.toSeq)
  }

  override def toString: String =
    s"${ordinals.map(stage.output).mkString("[", ", ", "]")} of stage ${stage.id}"

  override def hashCode: Int = ordinals.hashCode

  override def equals(other: Any): Boolean = other match {
    case that: KeySource => ordinals == that.ordinals && stage.sameResult(that.stage)
    case _ => false
  }
}

private object KeySource {
  private val BytesPerTask = 32 << 20

  /** A value of at most 64 bits, which is equal for equal keys. */
  def codeOf(keys: Seq[Expression]): Expression = keys match {
    case Seq(key) if UnsafeRow.isFixedLength(key.dataType) => key
    case _ => new XxHash64(keys)
  }
}

/** Stands for an exchange that adaptive execution must not start yet. It never runs. */
final case class FoxtailDeferredExchangeExec(
    override val outputPartitioning: Partitioning,
    child: SparkPlan)
    extends UnaryExecNode {
  def isShuffle: Boolean = !outputPartitioning.isInstanceOf[BroadcastPartitioning]

  def released: SparkPlan = outputPartitioning match {
    case BroadcastPartitioning(mode) => FoxtailBroadcastExchangeExec(mode, child)
    case _ => FoxtailExchangeExec(outputPartitioning, child, ENSURE_REQUIREMENTS, None)
  }

  override def output: Seq[Attribute] = child.output
  override def supportsColumnar: Boolean = true
  override protected def doCanonicalize(): SparkPlan = released.canonicalized
  override protected def withNewChildInternal(input: SparkPlan): SparkPlan = copy(child = input)

  override protected def doExecute(): RDD[InternalRow] =
    throw new IllegalStateException("A deferred exchange was not released")
}
