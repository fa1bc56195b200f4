package foxtail.spark.access

import scala.jdk.CollectionConverters._
import scala.util.Try

import org.apache.spark.sql.classic.SparkSession
import org.apache.spark.sql.connector.catalog.{SupportsNamespaces, TableCatalog}

import foxtail.spark.access.Need._
import foxtail.spark.access.Rules.{DROP, SELECT}

/** Holds one plan of a user's against their rules. Each check throws a Refusal, or returns. */
private final class Judge(session: SparkSession, val principal: Principal, val rules: Rules) {
  private val paths = new Paths(session, principal, rules)

  def check(need: Need): Unit = need match {
    case Unsupported(action) => throw principal.mayNot(action)
    case OnDatabase(privilege, database) =>
      require(rules.allows(privilege, database), privilege, s"the database $database")
    case OnTable(privilege, name) =>
      val table = owner(name)
      require(rules.allows(privilege, table.database, table.table), privilege, s"the table $table")
    case OnColumns(privilege, name, columns) =>
      val table = owner(name)
      for (column <- columns) {
        require(rules.allows(privilege, table.database, table.table, column), privilege,
          s"the column $table.$column")
      }
    case OnAllColumns(privilege, name) =>
      val columns = columnsOf(name)
      check(if (columns.isEmpty) OnTable(privilege, name) else OnColumns(privilege, name, columns))
    case OnPath(privilege, path) => paths.checkTyped(privilege, path)
    case SeeAll(name) => checkSeesAll(owner(name))
    case DatabaseShown(database) =>
      require(rules.shows(database), SELECT, s"the database $database")
    case TableShown(name) => require(shows(name), SELECT, s"the table $name")
    case DropAllIn(catalog, namespace) => checkDropAll(catalog, namespace)
    case Query(plan) => new Reads(session, this).guard(plan)
    case Fills(table, folder, replaces) =>
      val isNew = replaces || !exists(table)
      if (isNew && !Explaining.active) {
        Judge.filling.set(Some((table, folder().map(paths.place))))
      }
    case UnlessFilling(table, folder, needs) =>
      val filling = Judge.filling.get.exists { case (created, itsFolder) =>
        table.exists(_.toString.equalsIgnoreCase(created.toString)) ||
        folder.map(paths.place).exists(itsFolder.contains)
      }
      if (!filling) needs.foreach(check)
    case _: Never | _: Setting | _: Options | _: Format => Judge.checkConfined(principal, need)
  }

  def checkFiles(files: Iterable[String]): Unit = files.foreach(paths.check(SELECT, _))

  def shows(name: Name): Boolean = {
    val table = owner(name)
    rules.shows(table.database, table.table)
  }

  def exists(name: Name): Boolean = tablesOf(name.catalog).tableExists(name.identifier)

  def seesAll(table: Name): Boolean = rules.seesAllOf(table.database, table.table) ||
    rules.seesAllOf(table.database, table.table, columnsOf(table).asJava)

  /**
   * The table whose rules hold for this name. Iceberg has names such as t.files and t.branch_b,
   * which only those may use who see all of t.
   */
  def owner(name: Name): Name = {
    // Other catalogs give these characters meanings of their own.
    val odd = if (name.catalog == Rules.SESSION_CATALOG) "/" else "/#$:.\\"
    val parts = name.namespace :+ name.table
    if (parts.exists(part => part.isEmpty || part.exists(odd.contains(_)))) {
      throw principal.mayNot(s"use the name $name")
    }
    val parent = Option.when(name.namespace.nonEmpty && Judge.IcebergPart.matches(name.table)) {
      Name(name.catalog, name.namespace.init, name.namespace.last)
    }
    parent.filter(isIcebergTable).fold(name) { table =>
      checkSeesAll(table)
      // A table of this name may exist besides, in a nested namespace.
      require(rules.filtersOn(name.database, name.table).isEmpty, SELECT, s"all of $name")
      table
    }
  }

  private def isIcebergTable(name: Name): Boolean = {
    val catalog = tablesOf(name.catalog)
    catalog.getClass.getName.startsWith("org.apache.iceberg.") &&
    (name.namespace.nonEmpty || name.catalog != Rules.SESSION_CATALOG) &&
    catalog.tableExists(name.identifier)
  }

  private def checkSeesAll(table: Name): Unit =
    require(seesAll(table), SELECT, s"all rows and values of $table")

  private def checkDropAll(catalog: String, namespace: Seq[String]): Unit = {
    val tables = tablesOf(catalog)
    val namespaces = tables.asInstanceOf[SupportsNamespaces]
    if (namespaces.namespaceExists(namespace.toArray)) {
      val database = Rules.database(catalog, namespace.mkString("."))
      val names = tables.listTables(namespace.toArray).map(_.name)
      // Not by name, which may be hidden.
      require(names.forall(rules.allows(DROP, database, _)), DROP, s"a table in $database")
      for (inner <- namespaces.listNamespaces(namespace.toArray)) {
        check(OnDatabase(DROP, Rules.database(catalog, inner.mkString("."))))
        checkDropAll(catalog, inner.toSeq)
      }
    }
  }

  /** Empty if they cannot be read. */
  private def columnsOf(name: Name): Seq[String] =
    Try(tablesOf(name.catalog).loadTable(name.identifier).columns.toSeq.map(_.name)).getOrElse(Nil)

  private def tablesOf(catalog: String): TableCatalog =
    session.sessionState.catalogManager.catalog(catalog).asInstanceOf[TableCatalog]

  private def require(granted: Boolean, privilege: String, subject: String): Unit =
    if (!granted) throw principal.lacks(privilege, subject)
}

private object Judge {
  private val IcebergPart = ("(?is)entries|files|data_files|delete_files|history|snapshots|refs|" +
    "metadata_log_entries|manifests|partitions|position_deletes|changes|" +
    "(all|branch|tag|snapshot_id|at_timestamp)_.*").r

  /** The table that this thread has last set out to create. Each execution has a new thread. */
  private val filling = ThreadLocal.withInitial[Option[(Name, Option[String])]](() => None)

  /** None if the session's user has no rules. */
  def of(session: SparkSession): Option[Judge] = {
    val principal = Principal.of(session)
    Option(principal.rules).map(new Judge(session, principal, _))
  }

  /** The part that holds without rules too. */
  def checkConfined(principal: Principal, need: Need): Unit = need match {
    case Never(action) => throw principal.mayNot(action)
    case Setting(key) => Allowed.checkSetting(principal, key)
    case Options(keys) => Allowed.checkOptions(principal, keys.asJavaCollection)
    case Format(name, true) => Allowed.checkTableFormat(principal, name)
    case Format(name, false) => Allowed.checkFormat(principal, name)
    case _ =>
  }
}
