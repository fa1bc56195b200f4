package foxtail.spark.catalog;

import static foxtail.spark.catalog.Seqs.list;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import foxtail.spark.access.Principal;
import foxtail.spark.access.Rules;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistryBase;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.internal.SessionState;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * Answers the gateway's catalog calls. Call it on the session's execution thread; an interrupt
 * cancels it.
 *
 * <pre>
 * {"list":"catalogs"}               {"catalogs":[NAME]}
 * {"list":"databases","catalog"}    {"databases":[{"catalog","name"}]}
 * {"list":"tables","catalog","databases":PATTERN,"tables":PATTERN,"columns":BOOL}
 *                                   {"tables":[{"catalog","database","name","view","comment",
 *                                               "columns"}]}
 * {"list":"functions"}              {"functions":[{"name","description","table"}]}
 * </pre>
 *
 * <p>A reply may have "warnings". An empty catalog is the current one, and an unknown one lists
 * nothing. While spark_catalog is the only catalog but the store's, which every engine has, replies
 * are as Spark Thrift Server's: they list no catalogs, and do not name it.
 */
public final class CatalogListing {
  static final String SESSION_CATALOG = "spark_catalog";

  private static final String STORE_CATALOG = "mem";
  private static final String CATALOG_PREFIX = "spark.sql.catalog.";
  // A comment comes only with the whole table, which costs far more than its name.
  private static final int MAX_TABLES_WITH_COMMENTS = 100;
  private static final int MAX_WARNINGS = 20;

  private final SparkSession session;
  private final SessionState state;
  private final Rules rules; // May be null.
  private final SortedSet<String> catalogs = new TreeSet<>(Set.of(SESSION_CATALOG));
  private final ObjectNode reply = JsonNodeFactory.instance.objectNode();
  private final List<String> warnings = new ArrayList<>();

  public static JsonNode answer(SparkSession session, JsonNode request) {
    return session.withActive(() -> new CatalogListing(session).answer(request));
  }

  private CatalogListing(SparkSession session) {
    this.session = session;
    state = session.sessionState();
    rules = Principal.of(session).rules();
    for (String key : list(state.conf().getAllConfs().keys().toSeq())) {
      if (key.startsWith(CATALOG_PREFIX) && key.indexOf('.', CATALOG_PREFIX.length()) < 0) {
        catalogs.add(key.substring(CATALOG_PREFIX.length()));
      }
    }
  }

  private JsonNode answer(JsonNode request) {
    String kind = request.path("list").asText();
    ArrayNode rows = reply.putArray(kind);
    switch (kind) {
      case "catalogs" -> catalogs.stream().filter(name -> listsCatalogs()).forEach(rows::add);
      case "databases" -> catalogOf(request).ifPresent(name -> addDatabases(name, rows));
      case "tables" -> catalogOf(request).ifPresent(name -> addTables(name, request, rows));
      case "functions" -> addFunctions(rows);
      default -> throw new IllegalArgumentException("There is no catalog call for " + kind);
    }
    warnings.stream().limit(MAX_WARNINGS).forEach(line -> reply.withArray("warnings").add(line));
    if (warnings.size() > MAX_WARNINGS) {
      reply.withArray("warnings").add((warnings.size() - MAX_WARNINGS) + " more warnings");
    }
    return reply;
  }

  private Optional<String> catalogOf(JsonNode request) {
    String asked = request.path("catalog").asText();
    String name = asked.isEmpty() ? state.catalogManager().currentCatalog().name() : asked;
    return catalogs.contains(name) ? Optional.of(name)
                                   : catalogs.stream().filter(name::equalsIgnoreCase).findFirst();
  }

  private Lister listerOf(String catalog) {
    return catalog.equals(SESSION_CATALOG)
        ? new SessionLister(session)
        : new PluginLister(state.catalogManager().catalog(catalog));
  }

  private ObjectNode addRow(ArrayNode rows, String catalog) {
    boolean named = listsCatalogs() || !catalog.equals(SESSION_CATALOG);
    return rows.addObject().put("catalog", named ? catalog : "");
  }

  private boolean listsCatalogs() {
    return !Set.of(SESSION_CATALOG, STORE_CATALOG).containsAll(catalogs)
        || state.catalogManager().currentCatalog().name().equals(STORE_CATALOG);
  }

  private void addDatabases(String catalog, ArrayNode rows) {
    for (String name : listerOf(catalog).databases()) {
      if (rules == null || rules.shows(inRules(catalog, name))) {
        addRow(rows, catalog).put("name", name);
      }
    }
  }

  private static String inRules(String catalog, String database) {
    return Rules.database(catalog, database.replace("`", ""));
  }

  /** Rules do not hold for a session's own views. */
  private boolean isUnderRules(String catalog, Listed table) {
    return rules != null && !(catalog.equals(SESSION_CATALOG) && table.database.isEmpty());
  }

  private boolean isShown(String catalog, Listed table) {
    return !isUnderRules(catalog, table)
        || rules.shows(inRules(catalog, table.database), table.name);
  }

  private StructType shownColumns(String catalog, Listed table) {
    if (!isUnderRules(catalog, table)) return table.columns;
    String database = inRules(catalog, table.database);
    return new StructType(Arrays.stream(table.columns.fields())
            .filter(column -> rules.showsColumn(database, table.name, column.name()))
            .toArray(StructField[] ::new));
  }

  private void addTables(String catalog, JsonNode request, ArrayNode rows) {
    boolean columns = request.path("columns").asBoolean();
    Lister lister = listerOf(catalog);
    List<Listed> tables = lister.tables(new NamePattern(request.path("databases").asText()),
        new NamePattern(request.path("tables").asText()));
    tables = tables.stream().filter(table -> isShown(catalog, table)).toList();
    if (columns || tables.size() <= MAX_TABLES_WITH_COMMENTS) {
      lister.describe(tables, columns, this::warnUnreadable);
    } else {
      warnings.add(tables.size() + " tables match, so their comments are left out. Comments are "
          + "read for up to " + MAX_TABLES_WITH_COMMENTS + " tables");
    }
    for (Listed table : tables) {
      if (columns && table.columns == null) {
        continue;
      }
      ObjectNode row = addRow(rows, catalog);
      row.put("database", table.database).put("name", table.name);
      row.put("view", table.view).put("comment", table.comment);
      if (columns) {
        String zone = state.conf().sessionLocalTimeZone();
        row.put("columns", ArrowColumns.encode(shownColumns(catalog, table), zone));
      }
    }
  }

  private void warnUnreadable(Listed table, String cause) {
    warnings.add("The table " + table.database + "." + table.name + " cannot be read: " + cause);
  }

  private void addFunctions(ArrayNode rows) {
    Set<String> seen = new HashSet<>();
    // Generators such as explode are in both registries, and count as table functions.
    addRegistered(state.tableFunctionRegistry(), true, seen, rows);
    addRegistered(state.functionRegistry(), false, seen, rows);
    String database = state.catalog().getCurrentDatabase();
    if ((rules == null || rules.shows(database)) && state.catalog().databaseExists(database)) {
      for (String name : list(state.catalog().externalCatalog().listFunctions(database, "*"))) {
        if (seen.add(name)) {
          rows.addObject().put("name", name).put("description", "").put("table", false);
        }
      }
    }
  }

  private static void addRegistered(
      FunctionRegistryBase<?> registry, boolean table, Set<String> seen, ArrayNode rows) {
    for (FunctionIdentifier function : list(registry.listFunction())) {
      if (function.database().isEmpty() && seen.add(function.funcName())) {
        Option<ExpressionInfo> info = registry.lookupFunction(function);
        String usage = info.isDefined() ? info.get().getUsage() : null;
        ObjectNode row = rows.addObject().put("name", function.funcName());
        row.put("description", usage == null ? "" : usage.strip()).put("table", table);
      }
    }
  }
}
