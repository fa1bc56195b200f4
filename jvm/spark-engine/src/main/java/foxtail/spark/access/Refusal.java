package foxtail.spark.access;

import org.apache.spark.SparkThrowable;

/** What a user may not do. It is no AnalysisException, since Spark swallows those in places. */
public final class Refusal extends RuntimeException implements SparkThrowable {
  private static final long serialVersionUID = 1;
  private static final String CONDITION = "INSUFFICIENT_PERMISSIONS";
  private static final String STATE = "42501";

  Refusal(String reason) {
    super("[" + CONDITION + "] " + reason + ". SQLSTATE: " + STATE);
  }

  @Override
  public String getCondition() {
    return CONDITION;
  }

  @Override
  public String getSqlState() {
    return STATE;
  }
}
