package foxtail.spark.credentials;

import java.util.HexFormat;
import org.apache.spark.SparkContext;
import org.apache.spark.deploy.SparkHadoopUtil;
import org.apache.spark.scheduler.cluster.CoarseGrainedClusterMessages.UpdateDelegationTokens;
import org.apache.spark.scheduler.cluster.CoarseGrainedSchedulerBackend;

/** Puts the delegation tokens that the gateway sends in place of a running engine's. */
public final class FreshTokens {
  private FreshTokens() {}

  public static void install(String hexadecimal) {
    byte[] tokens = HexFormat.of().parseHex(hexadecimal);
    SparkContext context = SparkContext.getOrCreate();
    SparkHadoopUtil.get().addDelegationTokens(tokens, context.conf());
    if (context.schedulerBackend() instanceof CoarseGrainedSchedulerBackend executors) {
      executors.driverEndpoint().send(new UpdateDelegationTokens(tokens));
    }
  }
}
