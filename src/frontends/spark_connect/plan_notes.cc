#include "frontends/spark_connect/plan_notes.h"

#include <vector>

#include "engines/spark/notes.h"
#include "frontends/spark_connect/fields.h"
#include "spark/connect/base.pb.h"

namespace foxtail::frontends::spark_connect {
namespace {

namespace proto = ::spark::connect;
using engines::spark::kReportField;
using engines::spark::kTablesField;
using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

constexpr int kMaxDepth = 16;

// The fields that lead from a plan to its SQL, or to the operator that says most about it.
bool LeadsOn(const FieldDescriptor& field) {
  const std::string_view name = field.name();
  return name == "root" || name == "command" || name == "sql_command" || name == "sql" ||
         name == "input" || name == "with_relations" || name == "show_string";
}

}  // namespace

std::string DescribePlan(std::string_view request) {
  std::string_view message =
      FindBytes(request, proto::ExecutePlanRequest::kPlanFieldNumber).value_or("");
  const Descriptor* type = proto::Plan::descriptor();
  for (int depth = 0; depth < kMaxDepth; ++depth) {
    // Of several, the last counts, as it does for Spark.
    const FieldDescriptor* chosen = nullptr;
    for (FieldReader reader(message); const auto field = reader.Next();) {
      const FieldDescriptor* known = type->FindFieldByNumber(static_cast<int>(field->number));
      if (known != nullptr && field->bytes &&
          (known->real_containing_oneof() != nullptr || LeadsOn(*known) ||
           known->name() == "query")) {
        chosen = known;
        message = *field->bytes;
      }
    }
    if (chosen == nullptr) break;
    if (chosen->message_type() == nullptr) return std::string(message);
    if (!LeadsOn(*chosen)) return std::string("Spark Connect: ").append(chosen->name());
    type = chosen->message_type();
  }
  return "Spark Connect";
}

bool IsNote(std::string_view reply) {
  for (FieldReader reader(reply); const auto field = reader.Next();) {
    if (field->number == kTablesField || field->number == kReportField) return true;
  }
  return false;
}

void TakeNote(std::string_view reply, engines::Call& call) {
  std::vector<std::string> tables;
  for (FieldReader reader(reply); const auto field = reader.Next();) {
    if (!field->bytes) continue;
    if (field->number == kTablesField) tables.emplace_back(*field->bytes);
    if (field->number != kReportField) continue;
    if (const auto report = engines::spark::Report::Parse(*field->bytes)) report->Tell(call);
  }
  if (!tables.empty()) call.NoteTables(tables);
}

}  // namespace foxtail::frontends::spark_connect
