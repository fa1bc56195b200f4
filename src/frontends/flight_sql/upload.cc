#include "frontends/flight_sql/upload.h"

#include <arrow/compute/cast.h>
#include <arrow/compute/exec.h>
#include <arrow/extension_type.h>
#include <arrow/ipc/message.h>
#include <fmt/format.h>

#include <utility>

#include "frontends/flight_sql/settings.h"
#include "frontends/flight_sql/statuses.h"

namespace foxtail::frontends::flight_sql {
namespace {

using TypePtr = std::shared_ptr<arrow::DataType>;

TypePtr PlainType(const TypePtr& type);

arrow::FieldVector PlainFields(arrow::FieldVector fields) {
  for (auto& field : fields) field = arrow::field(field->name(), PlainType(field->type()));
  return fields;
}

// pandas and Polars send the other forms.
TypePtr PlainType(const TypePtr& type) {
  switch (type->id()) {
    case arrow::Type::DICTIONARY:
      return PlainType(static_cast<const arrow::DictionaryType&>(*type).value_type());
    case arrow::Type::EXTENSION:
      return PlainType(static_cast<const arrow::ExtensionType&>(*type).storage_type());
    case arrow::Type::LARGE_STRING:
    case arrow::Type::STRING_VIEW:
      return arrow::utf8();
    case arrow::Type::LARGE_BINARY:
    case arrow::Type::BINARY_VIEW:
    case arrow::Type::FIXED_SIZE_BINARY:
      return arrow::binary();
    case arrow::Type::LIST:
    case arrow::Type::LARGE_LIST:
    case arrow::Type::FIXED_SIZE_LIST:
      return arrow::list(PlainType(type->field(0)->type()));
    case arrow::Type::STRUCT:
      return arrow::struct_(PlainFields(type->fields()));
    case arrow::Type::MAP: {
      const auto& map = static_cast<const arrow::MapType&>(*type);
      return arrow::map(PlainType(map.key_type()), PlainType(map.item_type()));
    }
    default:
      if (type->num_fields() == 0) return type;
      throw Error(ErrorKind::kUnsupported,
                  "A parameter cannot be of Arrow's type " + Printable(type->ToString()));
  }
}

}  // namespace

class Upload::Messages final : public arrow::ipc::MessageReader {
 public:
  explicit Messages(Upload& upload) : upload_(upload) {}

  arrow::Result<std::unique_ptr<arrow::ipc::Message>> ReadNextMessage() override {
    if (!upload_.Peek()) return nullptr;
    FlightData data = std::exchange(upload_.pending_, {});
    return arrow::ipc::Message::Open(arrow::Buffer::FromString(std::move(data.header)),
                                     arrow::Buffer::FromString(std::move(data.body)));
  }

 private:
  Upload& upload_;
};

Upload::Upload(Source source, std::int64_t max_bytes)
    : source_(std::move(source)), max_bytes_(max_bytes) {
  const std::string first = source_().value_or("");
  bytes_received_ = std::ssize(first);
  pending_ = DecodeFlightData(first);
  descriptor_ = UnwrapRequest(arrow::flight::FlightDescriptor::Deserialize(pending_.descriptor));
}

arrow::Result<SchemaPtr> Upload::GetSchema() {
  if (schema_) return schema_;
  if (Peek()) {
    arrow::ipc::IpcReadOptions options;
    options.memory_pool = &pool_;
    options.use_threads = false;
    batches_ = UnwrapRequest(
        arrow::ipc::RecordBatchStreamReader::Open(std::make_unique<Messages>(*this), options));
  }
  schema_ =
      arrow::schema(batches_ ? PlainFields(batches_->schema()->fields()) : arrow::FieldVector());
  return schema_;
}

arrow::Result<arrow::flight::FlightStreamChunk> Upload::Next() {
  ARROW_RETURN_NOT_OK(GetSchema());
  arrow::flight::FlightStreamChunk chunk;
  if (const BatchPtr batch = batches_ ? UnwrapRequest(batches_->Next()) : nullptr) {
    chunk.data = MadePlain(*batch);
  }
  return chunk;
}

bool Upload::Peek() {
  while (pending_.header.empty() && !ended_) {
    const std::optional<std::string> message = source_();
    ended_ = !message;
    if (ended_) break;
    CheckSize(bytes_received_ += std::ssize(*message) + 1);
    pending_ = DecodeFlightData(*message);
  }
  return !pending_.header.empty();
}

BatchPtr Upload::MadePlain(const arrow::RecordBatch& batch) {
  // A column of nulls has rows that take no bytes.
  if (batch.num_rows() < 0 || batch.num_rows() > kMaxRows - rows_given_) {
    throw Error(ErrorKind::kLimitExceeded,
                fmt::format("A statement takes at most {} rows of parameters at once", kMaxRows));
  }
  rows_given_ += batch.num_rows();
  CheckRequest(batch.ValidateFull());
  arrow::compute::ExecContext context(&pool_);
  arrow::ArrayVector columns;
  for (const auto& field : schema_->fields()) {
    const auto column = batch.column(static_cast<int>(columns.size()));
    columns.push_back(UnwrapRequest(
        arrow::compute::Cast(*column, field->type(), arrow::compute::CastOptions(), &context)));
  }
  const BatchPtr plain = arrow::RecordBatch::Make(schema_, batch.num_rows(), std::move(columns));
  std::int64_t bytes = 0;
  CheckRequest(arrow::ipc::GetRecordBatchSize(*plain, &bytes));
  CheckSize(bytes);
  CheckSize(bytes_given_ += bytes);
  return DeserializeBatch(schema_, SerializeBatch(*plain));  // Out of pool_.
}

void Upload::CheckSize(std::int64_t bytes) const {
  if (bytes <= max_bytes_) return;
  throw Error(ErrorKind::kLimitExceeded,
              fmt::format("The parameters take more than {} bytes ({}); send fewer rows at once",
                          max_bytes_, kMaxMessageSize.key()));
}

}  // namespace foxtail::frontends::flight_sql
