package foxtail.spark.access;

import java.lang.reflect.Field;
import java.util.List;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.Analyzer;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.internal.SQLConf;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Whom a session serves, and under what rules. Thread-safe.
 *
 * <p>It poses as a planner strategy, because Spark hands those to each clone of a session, and
 * neither SQL nor Spark Connect can reach them. A setting could be reset, and a thread's variable
 * would be lost on Spark's own threads.
 */
public final class Principal extends SparkStrategy {
  private static final List<String> REFLECTION = List.of("reflect", "try_reflect", "java_method");
  private static final Principal FREE = new Principal("", false);

  private static volatile boolean anyConfined;

  private final String user;
  private final boolean sharesEngine;
  private volatile Rules rules;

  private Principal(String user, boolean sharesEngine) {
    this.user = user;
    this.sharesEngine = sharesEngine;
  }

  /** Adds the checks to the sessions that will be made from {@code root}. */
  public static void install(SparkSession root) throws ReflectiveOperationException {
    // By name, since Scala is compiled after Java.
    Class.forName("foxtail.spark.access.Extensions")
        .asSubclass(SparkSessionExtensionsProvider.class)
        .getConstructor()
        .newInstance()
        .apply(root.extensions());
  }

  /** Called once for a session, before anything runs in it. */
  public static void bind(SparkSession session, String user, boolean sharesEngine) {
    Principal principal = new Principal(user, sharesEngine);
    session.experimental().extraStrategies_$eq(
        session.experimental().extraStrategies().toList().$colon$colon(principal));
    if (sharesEngine) principal.confine(session);
  }

  /** Null lifts the rules. */
  public static void setRules(SparkSession session, Rules rules) {
    Principal principal = of(session);
    if (principal == FREE) throw unknownSession();
    synchronized (principal) {
      if (rules != null && !principal.confined()) principal.confine(session);
      // Spark would open the files before anyone could check their path; see ResolvedChecks.
      if (rules != null) {
        session.conf().set(SQLConf.RUN_SQL_ON_FILES().key(), false);
      } else if (principal.rules != null) {
        session.conf().unset(SQLConf.RUN_SQL_ON_FILES().key());
      }
      principal.rules = rules;
    }
  }

  public static Principal of(org.apache.spark.sql.SparkSession session) {
    for (SparkStrategy each :
        CollectionConverters.asJava(((SparkSession) session).experimental().extraStrategies())) {
      if (each instanceof Principal principal) return principal;
    }
    return ofUnknownSession();
  }

  /** Throws if this engine has ever confined a user. */
  public static Principal ofUnknownSession() {
    if (anyConfined) throw unknownSession();
    return FREE;
  }

  static boolean anyConfined() {
    return anyConfined;
  }

  /** Null if none apply. */
  public Rules rules() {
    return rules;
  }

  /** Whether the user must get no code of their own into the engine. */
  public boolean confined() {
    return sharesEngine || rules != null;
  }

  String user() {
    return user;
  }

  Refusal mayNot(String action) {
    return new Refusal(user + " may not " + action
        + (rules != null ? " under access rules" : " on an engine that is shared"));
  }

  Refusal lacks(String privilege, String object) {
    return new Refusal(user + " lacks the " + privilege + " privilege on " + object);
  }

  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    return scala.collection.immutable.List.<SparkPlan>newBuilder().result();
  }

  private void confine(SparkSession session) {
    anyConfined = true;
    addHintRules(session);
    // ${...} would give the engine's environment, and the credentials among its settings.
    session.conf().set(SQLConf.VARIABLE_SUBSTITUTE_ENABLED().key(), false);
    // The analyser evaluates some expressions, so a check of its result would come too late.
    FunctionRegistry functions = session.sessionState().functionRegistry();
    for (String name : REFLECTION) {
      FunctionIdentifier function = new FunctionIdentifier(name);
      ExpressionInfo info = functions.lookupFunction(function).get();
      var builder = functions.lookupFunctionBuilder(function).get();
      functions.dropFunction(function); // Spark warns of a replacement.
      functions.registerFunction(function, info, arguments -> {
        if (confined()) throw mayNot("call " + name);
        return builder.apply(arguments);
      });
    }
  }

  // With Hive support, Spark 4.1 leaves out the rules that extensions run ahead of resolution.
  private static void addHintRules(SparkSession session) {
    Analyzer analyzer = session.sessionState().analyzer();
    if (analyzer.hintResolutionRules().nonEmpty()) return;
    try {
      Field rules = Analyzer.class.getDeclaredField("hintResolutionRules");
      rules.setAccessible(true);
      rules.set(analyzer, session.extensions().buildHintResolutionRules(session));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("This Spark cannot confine a user", e);
    }
  }

  private static Refusal unknownSession() {
    return new Refusal("This engine serves only the sessions that its gateway has opened");
  }
}
