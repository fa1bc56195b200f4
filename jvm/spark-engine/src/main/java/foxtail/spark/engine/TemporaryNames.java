package foxtail.spark.engine;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import java.lang.reflect.Field;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistryBase;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalog;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connector.catalog.CatalogManager;
import org.apache.spark.sql.execution.CachedData;
import org.apache.spark.sql.internal.SessionState;
import org.apache.spark.sql.internal.StaticSQLConf;

/** The names that mean something to a session in this engine, and would not in another. */
final class TemporaryNames {
  private static final String STORE_CATALOG = "mem";

  private final Set<String> names = new TreeSet<>();

  private TemporaryNames() {}

  static Set<String> of(SparkSession session) throws ReflectiveOperationException {
    TemporaryNames found = new TemporaryNames();
    SessionState state = session.sessionState();
    found.names.addAll(asJava(state.catalog().getTempViewNames()));
    found.names.add(session.sharedState().globalTempDB());
    SessionState fresh = SparkSession.getDefaultSession().get().sessionState();
    found.addFunctions(state.functionRegistry(), fresh.functionRegistry());
    found.addFunctions(state.tableFunctionRegistry(), fresh.tableFunctionRegistry());
    found.addVariables(state.catalogManager().tempVariableManager());
    found.addCachedTables(session.sharedState().cacheManager());
    if (hasNoMetastore(session))
      found.addStored(session.sharedState().externalCatalog().unwrapped());
    if (hasNoStore(session)) found.names.add(STORE_CATALOG);
    return found.names;
  }

  /** Whether that namespace lives in this engine alone. */
  static boolean isPrivate(SparkSession session, String catalog, String[] namespace) {
    if (catalog.equals(STORE_CATALOG)) return hasNoStore(session);
    return catalog.equals(CatalogManager.SESSION_CATALOG_NAME()) && hasNoMetastore(session)
        && !namespace[0].equals("default")
        && session.sharedState().externalCatalog().unwrapped().databaseExists(namespace[0]);
  }

  /** Spark has no way to list these things. */
  static Object field(Object owner, String name) throws ReflectiveOperationException {
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field.get(owner);
  }

  private static boolean hasNoMetastore(SparkSession session) {
    return session.conf().get(StaticSQLConf.CATALOG_IMPLEMENTATION().key()).equals("in-memory");
  }

  private static boolean hasNoStore(SparkSession session) {
    return !session.conf().contains("spark.foxtail.store.url");
  }

  // Spark's own list has those of extensions, and lacks those that replace a built-in one.
  private void addFunctions(FunctionRegistryBase<?> own, FunctionRegistryBase<?> fresh) {
    for (FunctionIdentifier function : asJava(own.listFunction())) {
      if (function.database().isEmpty()
          && !own.lookupFunction(function).equals(fresh.lookupFunction(function))) {
        names.add(function.funcName());
      }
    }
  }

  private void addVariables(Object manager) throws ReflectiveOperationException {
    synchronized (manager) {
      var variables = (scala.collection.Map<?, ?>) field(manager, "variables");
      asJava(variables).keySet().forEach(name -> names.add((String) name));
    }
  }

  // Another engine would not read the cache, and its write would leave the cache stale.
  private void addCachedTables(Object manager) throws ReflectiveOperationException {
    for (Object cached : asJava((scala.collection.Seq<?>) field(manager, "cachedData"))) {
      ((CachedData) cached).plan().foreachWithSubqueries(node -> {
        if (node instanceof SubqueryAlias table && table.identifier().qualifier().nonEmpty()) {
          names.add(table.alias());
        }
        return null;
      });
    }
  }

  private void addStored(ExternalCatalog catalog) {
    names.add("create"); // A table that another engine made would end with it.
    for (String database : asJava(catalog.listDatabases())) {
      if (!database.equals("default")) names.add(database);
      names.addAll(asJava(catalog.listTables(database)));
      names.addAll(asJava(catalog.listFunctions(database, "*")));
    }
  }
}
