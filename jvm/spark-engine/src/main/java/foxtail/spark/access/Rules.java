package foxtail.spark.access;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One user's access rules; src/security/access/rules.h gives their form and meaning. An object is a
 * database, perhaps followed by a table, perhaps followed by a column. Immutable.
 */
public final class Rules {
  static final String SELECT = "select";
  static final String INSERT = "insert";
  static final String CREATE = "create";
  static final String DROP = "drop";
  static final String SESSION_CATALOG = "spark_catalog";

  private static final String STORE_CATALOG = "mem"; // A database, to the embedded engine.
  private static final int VERSION = 1;

  /** A grant, filter or mask. {@code levels} has the patterns of databases, tables and columns. */
  record Rule(List<String> privileges, List<List<Pattern>> levels, List<String> tables,
      List<String> paths, String kind, String expression) {
    /** Whether it covers the object, or could cover something in it. */
    boolean reaches(String... object) {
      for (int i = 0; i < object.length; i++) {
        String name = object[i];
        if (levels.get(i).isEmpty() && i > 0) continue;
        if (levels.get(i).stream().noneMatch(each -> each.matcher(name).matches())) return false;
      }
      return true;
    }

    boolean covers(String... object) {
      return reaches(object) && levels.stream().skip(object.length).allMatch(List::isEmpty);
    }
  }

  private final List<Rule> allow;
  private final List<Rule> deny;
  private final List<Rule> filters;
  private final List<Rule> masks;

  public Rules(JsonNode json) {
    if (json.path("version").asInt() != VERSION) {
      throw new IllegalArgumentException("These access rules are not of version " + VERSION);
    }
    allow = each(json.required("allow"), Rules::rule);
    deny = each(json.required("deny"), Rules::rule);
    filters = each(json.required("filters"), Rules::rule);
    masks = each(json.required("masks"), Rules::rule);
  }

  /** What rules call a namespace, whose parts are joined by dots. */
  public static String database(String catalog, String namespace) {
    if (catalog.equalsIgnoreCase(SESSION_CATALOG)) return namespace;
    boolean isDefault = namespace.isEmpty() || namespace.equalsIgnoreCase("default");
    if (isDefault && catalog.equals(STORE_CATALOG)) return STORE_CATALOG;
    return catalog + "." + (isDefault ? "default" : namespace);
  }

  /** Whether listings show a database or a table. */
  public boolean shows(String... object) {
    return isPlain(object)
        && Stream.of(SELECT, INSERT, CREATE, DROP)
               .anyMatch(privilege
                   -> with(privilege, allow).anyMatch(rule -> rule.reaches(object))
                       && !denies(privilege, object));
  }

  public boolean showsColumn(String database, String table, String column) {
    return allows(SELECT, database, table, column)
        || (allows(INSERT, database, table, column) && !denies(SELECT, database, table, column));
  }

  boolean allows(String privilege, String... object) {
    return isPlain(object) && with(privilege, allow).anyMatch(rule -> rule.covers(object))
        && !denies(privilege, object);
  }

  /** Whatever its columns are. */
  boolean seesAllOf(String database, String table) {
    return allows(SELECT, database, table) && !restricts(SELECT, database, table);
  }

  boolean seesAllOf(String database, String table, List<String> columns) {
    return !columns.isEmpty() && filtersOn(database, table).isEmpty()
        && columns.stream().allMatch(column
            -> allows(SELECT, database, table, column)
                && maskOn(database, table, column).isEmpty());
  }

  /** Restrictions hold for tables only, so one that is meant for this view must close it. */
  boolean readsView(String database, String view) {
    return allows(SELECT, database, view)
        && restrictions(SELECT).noneMatch(rule
            -> rule.reaches(database) && rule.tables().stream().anyMatch(view::equalsIgnoreCase));
  }

  /** Whether a denial of the privilege, a filter or a mask reaches the object. */
  boolean restricts(String privilege, String... object) {
    return restrictions(privilege).anyMatch(rule -> rule.reaches(object));
  }

  /** Whether the privilege holds for a path and for all below it. */
  boolean allowsTree(String privilege, String path) {
    return paths(privilege, allow).anyMatch(folder -> holds(folder, path))
        && paths(privilege, deny).noneMatch(denied -> holds(denied, path) || holds(path, denied));
  }

  static boolean holds(String folder, String path) {
    return path.equals(folder) || path.startsWith(folder.endsWith("/") ? folder : folder + "/");
  }

  List<String> filtersOn(String database, String table) {
    return filters.stream()
        .filter(rule -> rule.covers(database, table))
        .map(Rule::expression)
        .toList();
  }

  Optional<Rule> maskOn(String database, String table, String column) {
    return masks.stream().filter(rule -> rule.covers(database, table, column)).findFirst();
  }

  // A catalog may take other names as paths, or as another spelling of a name that is denied.
  private static boolean isPlain(String... object) {
    if (object[0].startsWith(".") || object[0].endsWith(".")) return false; // A part is empty.
    return Stream.of(object).limit(2).allMatch(name
        -> name.equals(name.trim()) && !name.contains("/") && !name.contains("..")
            && !name.startsWith("@"));
  }

  private Stream<Rule> restrictions(String privilege) {
    return Stream.concat(with(privilege, deny), Stream.concat(filters.stream(), masks.stream()));
  }

  private boolean denies(String privilege, String... object) {
    return with(privilege, deny).anyMatch(rule -> rule.covers(object));
  }

  private static Stream<Rule> with(String privilege, List<Rule> grants) {
    return grants.stream().filter(rule -> rule.privileges().contains(privilege));
  }

  private static Stream<String> paths(String privilege, List<Rule> grants) {
    return with(privilege, grants).flatMap(rule -> rule.paths().stream());
  }

  private static Rule rule(JsonNode json) {
    return new Rule(each(json.path("privileges"), JsonNode::asText),
        Stream.of("databases", "tables", "columns")
            .map(level -> each(json.path(level), Rules::pattern))
            .toList(),
        each(json.path("tables"), JsonNode::asText), each(json.path("paths"), JsonNode::asText),
        json.path("kind").asText(), json.path("expression").asText());
  }

  private static Pattern pattern(JsonNode name) {
    return Pattern.compile(Arrays.stream(name.asText().split("\\*", -1))
                               .map(Pattern::quote)
                               .collect(Collectors.joining(".*")),
        Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE | Pattern.DOTALL);
  }

  private static <T> List<T> each(JsonNode array, Function<JsonNode, T> read) {
    List<T> items = new ArrayList<>();
    array.forEach(item -> items.add(read.apply(item)));
    return items;
  }
}
