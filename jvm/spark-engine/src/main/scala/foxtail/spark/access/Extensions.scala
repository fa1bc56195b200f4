package foxtail.spark.access

import org.apache.spark.sql.{SparkSessionExtensions, SparkSessionExtensionsProvider}
import org.apache.spark.sql.classic.SparkSession

/**
 * Where access rules meet a plan. The checks during analysis only keep Spark from acting early or
 * saying too much; it is the Guard that every plan must pass before it runs.
 */
final class Extensions extends SparkSessionExtensionsProvider {
  override def apply(extensions: SparkSessionExtensions): Unit = {
    extensions.injectHintResolutionRule(s => new UnresolvedChecks(s.asInstanceOf[SparkSession]))
    extensions.injectResolutionRule(s => new ResolvedChecks(s.asInstanceOf[SparkSession]))
    extensions.injectPlanNormalizationRule(s => new Guard(s.asInstanceOf[SparkSession]))
    extensions.injectOptimizerRule(_ => PushHarmlessFilters)
    extensions.injectPlannerStrategy(_ => PlanBarrier)
  }
}
