package foxtail.spark.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static scala.jdk.javaapi.CollectionConverters.asJava;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.util.Utils;

/** Lists physical plans as src/engines/plan.h has them, without the nodes that only wrap one. */
final class PlanTree {
  /** The gateway keeps this many, and learns from one more that it has cut the plan short. */
  static final int MAX_NODES = 500;
  private static final int MAX_CHARS = 500;

  /** The accelerator's, whose class Verdicts says what the map holds. */
  interface Verdicts {
    Map<?, ?> on(SparkPlan node);
  }

  private final ArrayNode nodes = JsonNodeFactory.instance.arrayNode();
  private final SQLConf conf;
  private final Verdicts verdicts;

  PlanTree(SQLConf conf, Verdicts verdicts) {
    this.conf = conf;
    this.verdicts = verdicts;
  }

  static Verdicts verdictsOf(SparkSession session) {
    String name = session.sparkContext().conf().get("spark.foxtail.verdicts", null);
    try {
      if (name == null) return node -> Map.of();
      Function<SparkPlan, Map<?, ?>> found =
          Utils.<Function<SparkPlan, Map<?, ?>>>classForName(name, true, false)
              .getConstructor()
              .newInstance();
      return found::apply;
    } catch (ReflectiveOperationException e) {
      return node -> Map.of(); // A bad setting of the accelerator's. Planning reports it.
    }
  }

  JsonNode nodes() {
    return nodes;
  }

  /** Returns the index of its root. */
  int add(SparkPlan node, int parent) {
    if (node instanceof AdaptiveSparkPlanExec adaptive) return add(adaptive.executedPlan(), parent);
    if (node instanceof QueryStageExec stage) return add(stage.plan(), parent);
    if (node instanceof WholeStageCodegenExec || node instanceof InputAdapter) {
      return add(node.children().head(), parent);
    }
    int index = nodes.size();
    if (index > MAX_NODES) return parent;
    Map<?, ?> verdict = verdicts.on(node);
    String name = node.nodeName().strip();
    ObjectNode entry = nodes.addObject().put("parent", parent).put("name", fit(name));
    entry.put("detail",
        fit(verdict.get("detail") instanceof String given ? given : detailOf(node, name)));
    entry.put("mode", verdict.get("mode") instanceof String mode ? mode : "plain");
    ArrayNode reasons = entry.putArray("reasons");
    if (verdict.get("reasons") instanceof List<?> given) {
      given.forEach(reason -> reasons.add(fit((String) reason)));
    }
    asJava(node.children()).forEach(child -> add(child, index));
    asJava(node.subqueries()).forEach(subquery -> add(subquery, index));
    return index;
  }

  /** Its line of EXPLAIN, after the name. */
  private String detailOf(SparkPlan node, String name) {
    String line = node.simpleString(conf.maxToStringFields());
    int start = line.indexOf(name);
    return (start < 0 ? line : line.substring(start + name.length())).strip();
  }

  private String fit(String text) {
    String redacted = Utils.redact(conf.stringRedactionPattern(), text);
    // The cut may part a surrogate pair, whose half is no UTF-8.
    return new String(
        redacted.substring(0, Math.min(redacted.length(), MAX_CHARS)).getBytes(UTF_8), UTF_8);
  }
}
