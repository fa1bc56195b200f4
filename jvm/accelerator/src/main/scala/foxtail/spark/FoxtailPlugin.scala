package foxtail.spark

import java.util.{Collections, Map => JavaMap}

import org.apache.spark.{SparkConf, SparkContext}
import org.apache.spark.api.plugin.{DriverPlugin, ExecutorPlugin, PluginContext, SparkPlugin}
import org.apache.spark.sql.SparkSessionExtensions
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution.{ColumnarRule, SparkPlan}
import org.slf4j.LoggerFactory

import foxtail.spark.plan.{Accelerate, FallbackReasons, FinishPlan, PlanCosts, Verdicts}
import foxtail.spark.plan.keyfilters.KeyFilters

/** `spark.plugins=foxtail.spark.FoxtailPlugin` turns the accelerator on. */
final class FoxtailPlugin extends SparkPlugin {
  override def driverPlugin(): DriverPlugin = new DriverPlugin {
    override def init(spark: SparkContext, context: PluginContext): JavaMap[String, String] = {
      // It mirrors Spark's planner and semantics, which change between lines.
      if (!spark.version.startsWith("4.1.")) {
        LoggerFactory.getLogger(classOf[FoxtailPlugin])
          .warn(s"Foxtail's accelerator is off: it needs Spark 4.1, and this is ${spark.version}")
      } else if (NativeLibrary.isLoaded) {
        append(context.conf, "spark.sql.extensions", classOf[AcceleratorExtension])
        append(context.conf, "spark.sql.extendedExplainProviders", classOf[FallbackReasons])
        context.conf.setIfMissing(PlanCosts.Setting, classOf[PlanCosts].getName)
        context.conf.set(Verdicts.Setting, classOf[Verdicts].getName)
      }
      Collections.emptyMap()
    }
  }

  override def executorPlugin(): ExecutorPlugin = null

  private def append(conf: SparkConf, list: String, member: Class[_]): Unit = {
    val members = conf.get(list, "").split(',').map(_.trim).filter(_.nonEmpty) :+ member.getName
    conf.set(list, members.distinct.mkString(","))
  }
}

final class AcceleratorExtension extends (SparkSessionExtensions => Unit) {
  override def apply(extensions: SparkSessionExtensions): Unit = {
    extensions.injectPlannerStrategy(_ => PlanCosts.MakeVisible)
    // Adaptive execution runs columnar rules only as each stage starts, too late for EXPLAIN.
    extensions.injectQueryStagePrepRule(_ => Accelerate)
    extensions.injectQueryStagePrepRule(_ => KeyFilters)
    extensions.injectColumnar { _ =>
      new ColumnarRule {
        override def preColumnarTransitions: Rule[SparkPlan] = StartStage
        override def postColumnarTransitions: Rule[SparkPlan] = FinishPlan
      }
    }
  }
}

private object StartStage extends Rule[SparkPlan] {
  override def apply(plan: SparkPlan): SparkPlan = Accelerate(KeyFilters.settle(plan))
}
