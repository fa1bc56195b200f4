package foxtail.spark.access

import java.net.URI

import scala.jdk.OptionConverters._

import org.apache.hadoop.fs.Path
import org.apache.spark.sql.catalyst.analysis._
import org.apache.spark.sql.catalyst.expressions.{AttributeSet, InputFileName, SubqueryExpression}
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.catalyst.util.METADATA_COL_ATTR_KEY
import org.apache.spark.sql.classic.SparkSession
import org.apache.spark.sql.execution.{ExternalRDD, LogicalRDD}
import org.apache.spark.sql.execution.datasources.{HadoopFsRelation, LogicalRelation}
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation

import foxtail.spark.access.Need._
import foxtail.spark.access.Rules.SELECT

/** Checks what a plan reads, and puts filters and masks over its tables. */
private final class Reads(session: SparkSession, judge: Judge) {
  import judge.{principal, rules}

  def guard(plan: LogicalPlan): LogicalPlan = {
    val guarded = guard(plan, plan.outputSet)
    // A mask may give NULL for a column that has none.
    if (guarded eq plan) plan else UpdateAttributeNullability(guarded)
  }

  /** `used` has those of the plan's columns that the nodes above it use. */
  private def guard(node: LogicalPlan, used: AttributeSet): LogicalPlan = {
    if (node.isStreaming) throw principal.mayNot("run streaming queries")
    val plan = node.transformExpressions {
      case subquery: SubqueryExpression =>
        subquery.withNewPlan(guard(subquery.plan, subquery.plan.outputSet))
      case _: InputFileName => throw principal.mayNot("call input_file_name") // It has partitions.
    }
    plan match {
      case view: View => Name.of(view).foreach(checkView)
      case _ =>
    }
    if (plan.children.isEmpty) {
      read(plan, used)
    } else {
      val below = usedBy(plan, used)
      plan.mapChildren(guard(_, below))
    }
  }

  private def checkView(view: Name): Unit =
    if (!rules.readsView(view.database, view.table)) {
      throw principal.lacks(SELECT, s"the view $view")
    }

  // The analyser adds nodes that pass all columns on, so not every reference counts.
  private def usedBy(plan: LogicalPlan, used: AttributeSet): AttributeSet = plan match {
    case Project(list, _) => AttributeSet(list.filter(item => used.contains(item.toAttribute)))
    case Expand(rows, output, _) =>
      AttributeSet(rows.flatMap(_.zip(output)).filter(pair => used.contains(pair._2)).map(_._1))
    case _: Aggregate => plan.references
    case SubqueryAlias(name, query: Project) if name.qualifier.isEmpty => query.outputSet
    case _: SubqueryAlias | _: Filter | _: Sort | _: Join | _: LateralJoin | _: GlobalLimit |
        _: LocalLimit | _: Offset | _: Tail | _: Sample | _: Window | _: Generate |
        _: Deduplicate | _: ResolvedHint | _: RepartitionOperation | _: RebalancePartitions =>
      used ++ plan.references
    case _ => plan.inputSet
  }

  private def read(leaf: LogicalPlan, used: AttributeSet): LogicalPlan = leaf match {
    case _: Command | _: LeafNodeWithoutStats => leaf // For Needs to judge.
    case _: LocalRelation | _: OneRowRelation | _: Range | _: ResolvedInlineTable |
        _: CTERelationRef | _: UnionLoopRef =>
      leaf
    case _: CommandResult | _: LogicalRDD | _: ExternalRDD[_] => leaf // Checked when made.
    case _ =>
      (Name.of(leaf), Reads.filesOf(leaf)) match {
        case (Some(name), _) => if (judge.owner(name) == name) table(name, leaf, used) else leaf
        case (None, Some(files)) =>
          judge.checkFiles(files.location.rootPaths.map(_.toString))
          // A link among them may lead anywhere.
          judge.checkFiles(files.inputFiles.toSeq.map(file => new Path(new URI(file)).toString))
          leaf
        case _ => throw principal.mayNot(s"read from ${leaf.nodeName}")
      }
  }

  private def table(name: Name, relation: LogicalPlan, used: AttributeSet): LogicalPlan = {
    val (metadata, columns) = relation.output.partition(_.metadata.contains(METADATA_COL_ATTR_KEY))
    val denied = columns.filterNot(it => rules.allows(SELECT, name.database, name.table, it.name))
    if (denied.size == columns.size) throw principal.lacks(SELECT, s"the table $name")
    for (column <- denied.find(used.contains)) {
      throw principal.lacks(SELECT, s"the column $name.${column.name}")
    }
    val masks = columns.flatMap { column =>
      rules.maskOn(name.database, name.table, column.name).toScala.map(column.exprId -> _)
    }
    val filters = rules.filtersOn(name.database, name.table)
    if (denied.isEmpty && masks.isEmpty && filters.isEmpty) return relation

    val travels = relation match {
      case table: DataSourceV2Relation => table.timeTravelSpec.nonEmpty // Columns get renamed.
      case _ => false
    }
    if (travels || Explaining.active || metadata.exists(used.contains)) judge.check(SeeAll(name))
    new Narrowing(session, principal, name)
      .of(relation, AttributeSet(denied ++ metadata), masks.toMap, filters)
  }
}

private object Reads {
  /** The tables, views and paths that a plan reads, for the audit log. */
  def subjects(plan: LogicalPlan): Seq[String] = plan.collectWithSubqueries {
    case _: LeafNodeWithoutStats => Nil
    case node =>
      val paths = filesOf(node).toSeq.flatMap(_.location.rootPaths)
      Name.of(node).fold(paths.map(_.toString))(name => Seq(name.toString))
  }.flatten

  private def filesOf(plan: LogicalPlan): Option[HadoopFsRelation] = plan match {
    case LogicalRelation(files: HadoopFsRelation, _, None, _, _) => Some(files)
    case _ => None
  }
}
