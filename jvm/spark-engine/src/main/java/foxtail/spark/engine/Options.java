package foxtail.spark.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.internal.config.ConfigEntry;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.internal.SQLConf$;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/** A session's settings, as the gateway reads and changes them. */
final class Options {
  /** The gateway's keys ignore case, and those from a gRPC header have lost theirs. */
  private static final Map<String, String> SPELLINGS = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  static {
    for (ConfigEntry<?> entry : SQLConf$.MODULE$.getConfigEntries())
      SPELLINGS.put(entry.key(), entry.key());
  }

  private Options() {}

  /** Returns a warning for each key that is too late for this engine. */
  static List<String> applyInitial(SparkSession session, JsonNode options, JsonNode launchOptions) {
    List<String> late = new ArrayList<>();
    for (Map.Entry<String, JsonNode> option : launchOptions.properties()) {
      // Spark turns the paths in a list of files into URLs.
      String held =
          session.sharedState().conf().get(option.getKey(), "").replaceAll("file:(//)?", "");
      if (!List.of(held.split(",")).containsAll(List.of(option.getValue().asText().split(",")))) {
        late.add(option.getKey());
      }
    }
    for (Map.Entry<String, JsonNode> option : options.properties()) {
      String key = spelling(option.getKey());
      String value = option.getValue().asText();
      if (session.conf().contains(key) && session.conf().get(key).equals(value)) continue;
      if (SQLConf.isStaticConfigKey(key)
          || (ConfigEntry.findEntry(key) != null && !SQLConf$.MODULE$.containsConfigKey(key))) {
        late.add(key);
      } else {
        session.conf().set(key, value);
      }
    }
    late.replaceAll(
        key -> key + " is fixed when an engine starts, and this one started without that value");
    return late;
  }

  static String spelling(String key) {
    return SPELLINGS.getOrDefault(key, key);
  }

  /** A null value restores the one that the engine started with. */
  static void set(SparkSession session, String given, String value) {
    String key = spelling(given);
    String effective = value != null ? value : session.sharedState().conf().get(key, null);
    if (effective == null) {
      session.conf().unset(key);
    } else {
      session.conf().set(key, effective);
    }
  }

  /** Returns what undoes it, which may be run more than once. */
  static Runnable overlay(SparkSession session, JsonNode options) {
    Map<String, String> earlier = new HashMap<>();
    Runnable undo = () -> {
      earlier.forEach((key, value) -> set(session, key, value));
      earlier.clear();
    };
    try {
      for (Map.Entry<String, JsonNode> option : options.properties()) {
        String key = spelling(option.getKey());
        String value = session.conf().contains(key) ? session.conf().get(key) : null;
        set(session, key, option.getValue().asText());
        earlier.put(key, value);
      }
    } catch (Exception e) {
      undo.run();
      throw e;
    }
    return undo;
  }

  /** Defaults included, and secrets redacted. */
  static JsonNode list(SparkSession session) {
    SQLConf conf = session.sessionState().conf();
    ObjectNode all = Json.object();
    for (String key : SPELLINGS.values()) {
      Option<String> value = session.conf().getOption(key);
      if (value.isDefined()) all.put(key, value.get());
    }
    CollectionConverters.asJava(conf.redactOptions(conf.getAllConfs())).forEach(all::put);
    return all;
  }
}
