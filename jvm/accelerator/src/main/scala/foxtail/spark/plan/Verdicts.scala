package foxtail.spark.plan

import java.util.{Map => JavaMap}
import java.util.function.{Function => JavaFunction}

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec
import org.apache.spark.sql.execution.command.{DataWritingCommandExec, ExecutedCommandExec}
import org.apache.spark.sql.execution.datasources.v2.V2CommandExec
import org.apache.spark.sql.execution.exchange._

import foxtail.spark.Settings
import foxtail.spark.operators.FoxtailPlan

/**
 * Tells a Spark engine how each node of a plan runs: its "mode", "reasons" and perhaps a "detail",
 * or nothing if it only holds others together. The engine must work without this jar, so the two
 * share no types. Make one where the plan is made, since it reads the session's settings.
 */
final class Verdicts extends JavaFunction[SparkPlan, JavaMap[String, AnyRef]] {
  private val enabled = Settings.enabled

  override def apply(node: SparkPlan): JavaMap[String, AnyRef] = (node match {
    case native: FoxtailPlan =>
      val reasons = native.dispatched.map(name => s"$name runs in the JVM dispatcher")
      verdict(if (reasons.isEmpty) "native" else "dispatched", reasons) +
        ("detail" -> native.arguments)
    case _ if node.nodeName.startsWith("Foxtail") => verdict("native", Nil)
    case _ if !enabled || onlyConnects(node) => Map.empty[String, AnyRef]
    case _ => verdict("fallen_back", reasonsAgainst(node))
  }).asJava

  private def verdict(mode: String, reasons: Seq[String]) =
    Map[String, AnyRef]("mode" -> mode, "reasons" -> reasons.asJava)

  // EXPLAIN is silent about the nodes for which no native one was considered.
  private def reasonsAgainst(node: SparkPlan): Seq[String] = FallbackReasons.of(node) match {
    case Seq() if node.isInstanceOf[ShuffleExchangeExec] => Seq("its input is rows")
    case Seq() => Seq("it has no native operator")
    case noted => noted
  }

  private def onlyConnects(node: SparkPlan): Boolean = node match {
    case _: ColumnarToRowTransition | _: RowToColumnarTransition | _: AQEShuffleReadExec |
        _: ReusedExchangeExec | _: BroadcastExchangeExec | _: BaseSubqueryExec | _: UnionExec |
        _: ExecutedCommandExec | _: DataWritingCommandExec | _: CommandResultExec => true
    case _: V2CommandExec => node.children.isEmpty
    case _ => false
  }
}

object Verdicts {

  /** Names this class, in the settings of an application whose accelerator has loaded. */
  val Setting = "spark.foxtail.verdicts"
}
