#include "frontends/flight_sql/portable_types.h"

#include <arrow/array/array_primitive.h>
#include <arrow/array/builder_time.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>

namespace foxtail::frontends::flight_sql {
namespace {

using FieldPtr = std::shared_ptr<arrow::Field>;
using DataPtr = std::shared_ptr<arrow::ArrayData>;

bool HasMonths(const FieldPtr& field) {
  return field->type()->id() == arrow::Type::INTERVAL_MONTHS ||
         std::ranges::any_of(field->type()->fields(), HasMonths);
}

FieldPtr PortableField(const FieldPtr& field) {
  if (!HasMonths(field)) return field;
  arrow::FieldVector members = field->type()->fields();
  for (FieldPtr& member : members) member = PortableField(member);
  switch (field->type()->id()) {
    case arrow::Type::INTERVAL_MONTHS:
      return field->WithType(arrow::month_day_nano_interval());
    case arrow::Type::LIST:
      return field->WithType(arrow::list(members.front()));
    case arrow::Type::MAP:
      return field->WithType(std::make_shared<arrow::MapType>(members.front()));
    case arrow::Type::STRUCT:
      return field->WithType(arrow::struct_(members));
    default:
      return field;
  }
}

DataPtr Converted(const DataPtr& data, const std::shared_ptr<arrow::DataType>& type) {
  if (data->type->Equals(*type)) return data;
  if (data->type->id() == arrow::Type::INTERVAL_MONTHS) {
    const arrow::MonthIntervalArray months(data);
    arrow::MonthDayNanoIntervalBuilder builder;
    for (std::int64_t i = 0; i < months.length(); ++i) {
      Check(months.IsNull(i) ? builder.AppendNull() : builder.Append({months.Value(i), 0, 0}));
    }
    return Unwrap(builder.Finish())->data();
  }
  DataPtr copy = data->Copy();
  copy->type = type;
  for (int i = 0; i < type->num_fields(); ++i) {
    copy->child_data[i] = Converted(data->child_data[i], type->field(i)->type());
  }
  return copy;
}

}  // namespace

SchemaPtr Portable(const SchemaPtr& schema) {
  if (!schema || std::ranges::none_of(schema->fields(), HasMonths)) return schema;
  arrow::FieldVector fields = schema->fields();
  for (FieldPtr& field : fields) field = PortableField(field);
  return arrow::schema(fields, schema->metadata());
}

BatchPtr Portable(const BatchPtr& batch) {
  const SchemaPtr schema = batch ? Portable(batch->schema()) : nullptr;
  if (!batch || schema == batch->schema()) return batch;
  std::vector<DataPtr> columns = batch->column_data();
  for (int i = 0; i < schema->num_fields(); ++i) {
    columns[i] = Converted(columns[i], schema->field(i)->type());
  }
  return arrow::RecordBatch::Make(schema, batch->num_rows(), std::move(columns));
}

}  // namespace foxtail::frontends::flight_sql
