package foxtail.spark.engine;

import com.fasterxml.jackson.databind.JsonNode;
import foxtail.spark.access.Allowed;
import foxtail.spark.access.Principal;
import foxtail.spark.access.Rules;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.apache.spark.sql.connect.service.SessionKey;
import org.apache.spark.sql.connect.service.SparkConnectService$;
import org.apache.spark.sql.connect.service.SparkConnectSessionManager;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;
import scala.collection.concurrent.TrieMap;
import scala.runtime.BoxedUnit;

/** The sessions that the gateway has opened, each a Spark Connect session. Thread-safe. */
final class Sessions {
  record Opened(SessionKey key, List<String> warnings) {
    void close() {
      manager().closeSession(key, false);
      OPEN.remove(key);
    }
  }

  /** With whether each is relayed. */
  private static final Map<SessionKey, Boolean> OPEN = new ConcurrentHashMap<>();

  private static final String SHARED = "default"; // Spark's name for what belongs to no session.

  private static volatile scala.collection.immutable.Set<String> startingJars;

  private Sessions() {}

  static void install(SparkSession root) throws ReflectiveOperationException {
    Principal.install(root);
    startingJars = root.sparkContext().allAddedJars().keySet();
    manager().initializeBaseSession(() -> root);
    root.extensions().injectCheckRule(session -> plan -> {
      LockedKeys.check(session, plan);
      return BoxedUnit.UNIT;
    });
  }

  /** Whether a client's own calls reach it, as opposed to the gateway's statements. */
  static boolean isRelayed(SessionKey key) {
    return OPEN.getOrDefault(key, true);
  }

  /** Null if it is not open. Throws instead if the engine has had confined users. */
  static SparkSession find(String user, String id) {
    Option<SessionHolder> holder = manager().getIsolatedSessionIfPresent(new SessionKey(user, id));
    if (holder.isDefined()) return holder.get().session();
    Principal.ofUnknownSession();
    return null;
  }

  static void setRules(JsonNode request) {
    setRules(manager().getIsolatedSession(keyOf(request), Option.empty()).session(), request);
  }

  private static void setRules(SparkSession session, JsonNode request) {
    JsonNode rules = request.required("rules");
    Principal.setRules(session, rules.isNull() ? null : new Rules(rules));
  }

  private static SessionKey keyOf(JsonNode request) {
    return new SessionKey(request.get("user").asText(), request.get("id").asText());
  }

  static Opened open(JsonNode request) {
    SessionKey key = keyOf(request);
    boolean relayed = request.get("relayed").asBoolean();
    if (OPEN.putIfAbsent(key, relayed) != null) {
      throw new IllegalArgumentException("The session id " + key.sessionId() + " is in use");
    }
    try {
      SessionHolder holder = manager().getOrCreateIsolatedSession(key, Option.empty());
      return new Opened(key, prepare(holder, request, relayed));
    } catch (Exception e) {
      new Opened(key, List.of()).close();
      throw e;
    }
  }

  private static List<String> prepare(SessionHolder holder, JsonNode request, boolean relayed) {
    SparkSession session = holder.session();
    Principal.bind(session, holder.userId(), request.required("shares_engine").asBoolean());
    setRules(session, request);
    for (JsonNode key : request.required("chosen_keys")) {
      Allowed.checkSetting(Principal.of(session), key.asText());
    }
    SQLConf conf = session.sessionState().conf();
    if (relayed) {
      conf.setConf(SQLConf.ARTIFACTS_SESSION_ISOLATION_ALWAYS_APPLY_CLASSLOADER(), true);
    } else {
      conf.setConf(SQLConf.VARIABLE_SUBSTITUTE_ENABLED(), false); // The gateway has done it.
    }
    if (request.get("prepares_engine").asBoolean()) {
      conf.setConf(SQLConf.ARTIFACTS_SESSION_ISOLATION_ENABLED(), false);
    } else {
      inheritJars(session);
    }
    List<String> warnings =
        Options.applyInitial(session, request.get("options"), request.get("launch_options"));
    setRules(session, request); // Its setting must outlast the administrator's.
    LockedKeys.lock(session, request.get("locked_keys"));
    holder.withSession(active -> {
      use(active, request.get("catalog").asText(), request.get("database").asText());
      return null;
    });
    if (!relayed) Holdings.follow(session);
    return warnings;
  }

  // Executors give a session the jars that the engine started with, and its own, but not those
  // that the engine's initialisation SQL added.
  private static void inheritJars(SparkSession session) {
    SparkContext context = session.sparkContext();
    context.addedJars().get(SHARED).foreach(shared -> {
      TrieMap<String, Object> jars = new TrieMap<>();
      jars.addAll(shared);
      jars.subtractAll(startingJars);
      return jars.isEmpty() ? null : context.addedJars().put(session.sessionUUID(), jars);
    });
  }

  private static void use(SparkSession session, String catalog, String database) {
    if (!catalog.isEmpty()) session.sessionState().catalogManager().setCurrentCatalog(catalog);
    // Every JDBC client asks for "default". Leaving that alone spares a wait for the metastore.
    if (database.isEmpty() || database.equals("default")) return;
    session.sql("USE `" + database.replace("`", "``").replace(".", "`.`") + "`");
  }

  private static SparkConnectSessionManager manager() {
    return SparkConnectService$.MODULE$.sessionManager();
  }
}
