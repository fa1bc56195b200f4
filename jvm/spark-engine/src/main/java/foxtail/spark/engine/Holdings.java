package foxtail.spark.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import foxtail.spark.access.Principal;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connector.catalog.CatalogManager;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/**
 * What a session has come to hold that a fresh one in another engine would lack: the gateway's
 * SessionState. Thread-safe.
 */
final class Holdings {
  // No value refers to its session.
  private static final Map<SparkSession, Holdings> BY_SESSION =
      Collections.synchronizedMap(new WeakHashMap<>());

  /** Spark ignores the case of these letters too, but the gateway would not. */
  private static final Pattern FOREIGN_CASE = Pattern.compile("[\\p{Lu}\\p{Ll}&&[^\\p{ASCII}]]");

  private final Map<String, String> knownOptions; // As the gateway has made them.
  private final int inheritedFiles;

  private Holdings(SparkSession session) {
    knownOptions = optionsOf(session);
    inheritedFiles = filesOf(session);
  }

  /** Called once the session has been opened. */
  static void follow(SparkSession session) {
    BY_SESSION.put(session, new Holdings(session));
  }

  static Holdings of(SparkSession session) {
    return BY_SESSION.get(session);
  }

  /** As {@link Options#set}, for the gateway. */
  synchronized void set(SparkSession session, String key, String value) {
    Options.set(session, key, value);
    String spelled = Options.spelling(key);
    knownOptions.put(spelled, optionsOf(session).get(spelled));
  }

  synchronized JsonNode describe(SparkSession session) throws ReflectiveOperationException {
    CatalogManager catalogs = session.sessionState().catalogManager();
    ObjectNode state = Json.object()
                           .put("catalog", catalogs.currentCatalog().name())
                           .put("database", databaseOf(catalogs))
                           .put("tie", "");
    addChangedOptions(session, state);

    Set<String> names = TemporaryNames.of(session);
    names.forEach(state.putArray("names")::add);
    if (names.stream().anyMatch(FOREIGN_CASE.asPredicate())) {
      state.put("tie", "a temporary name whose letters are not all ASCII");
    }
    if (TemporaryNames.isPrivate(
            session, catalogs.currentCatalog().name(), catalogs.currentNamespace())) {
      state.put("tie", "a current database that only its own engine has");
    }
    if (Arrays.stream(catalogs.currentNamespace()).anyMatch(part -> part.contains("."))) {
      state.put("tie", "a current database with a dot in its name");
    }
    if (filesOf(session) > inheritedFiles) state.put("tie", "jars or files that it has added");
    return state;
  }

  /** As {@link Sessions} would take it, which skips "default" and may see a catalog's name. */
  private static String databaseOf(CatalogManager catalogs) {
    String[] parts = catalogs.currentNamespace();
    if (Arrays.equals(parts, catalogs.currentCatalog().defaultNamespace())) {
      return parts.length == 1 && parts[0].equals("default") ? parts[0] : "";
    }
    boolean ambiguous =
        parts.length > 0 && (parts[0].equals("default") || catalogs.isCatalogRegistered(parts[0]));
    return (ambiguous ? catalogs.currentCatalog().name() + "." : "") + String.join(".", parts);
  }

  private void addChangedOptions(SparkSession session, ObjectNode state) {
    Map<String, String> present = optionsOf(session);
    Set<String> keys = new HashSet<>(present.keySet());
    keys.addAll(knownOptions.keySet());
    if (Principal.of(session).confined()) { // Principal sets these, here as anywhere.
      keys.remove(SQLConf.RUN_SQL_ON_FILES().key());
      keys.remove(SQLConf.VARIABLE_SUBSTITUTE_ENABLED().key());
    }
    ObjectNode changed = state.putObject("options");
    for (String key : keys) {
      if (Objects.equals(present.get(key), knownOptions.get(key))) continue;
      Option<String> value = session.conf().getOption(key); // With Spark's default.
      if (value.isDefined()) {
        changed.put(key, value.get());
      } else {
        state.put("tie", "a setting that its own SQL has reset");
      }
    }
  }

  private static Map<String, String> optionsOf(SparkSession session) {
    return new HashMap<>(CollectionConverters.asJava(session.sessionState().conf().getAllConfs()));
  }

  private static int filesOf(SparkSession session) {
    SparkContext context = session.sparkContext();
    return Stream.of(context.addedJars(), context.addedFiles(), context.addedArchives())
        .map(bySession -> bySession.get(session.sessionUUID()))
        .mapToInt(files -> files.isDefined() ? files.get().size() : 0)
        .sum();
  }

  /** Catalogs such as Iceberg's remember tables too, so they are loaded again when next used. */
  static void forgetTables(SparkSession session) throws ReflectiveOperationException {
    session.sessionState().catalog().invalidateAllCachedTables();
    CatalogManager catalogs = session.sessionState().catalogManager();
    synchronized (catalogs) {
      ((scala.collection.mutable.Map<?, ?>) TemporaryNames.field(catalogs, "catalogs")).clear();
    }
  }
}
