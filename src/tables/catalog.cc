#include "tables/catalog.h"

#include <charconv>
#include <ranges>

#include "base/utf8.h"
#include "base/uuid.h"
#include "tables/types.h"

namespace foxtail::tables {
namespace {

constexpr std::size_t kMaxNameBytes = 255;
constexpr std::size_t kMaxTables = 100'000;
constexpr std::size_t kMaxSegments = 100'000;
constexpr std::size_t kMaxSharedUsers = 10'000;
constexpr std::size_t kRememberedCommits = 1000;

void CheckName(const std::string& name) {
  const auto fits = [](unsigned char c) { return c >= ' ' && c != '/' && c != 0x7F; };
  if (name.empty() || name.size() > kMaxNameBytes || !std::ranges::all_of(name, fits) ||
      Trim(name) != name || name.front() == '.' || FindInvalidUtf8(name)) {
    Refuse(Refusal::kInvalid,
           "'{}' cannot name a table. A name is 1 to {} bytes of UTF-8, without a slash, a control "
           "character, a dot at its start or a space at either end",
           Printable(name), kMaxNameBytes);
  }
}

void CheckAccess(const Table& table, const std::string& user, Access access) {
  if (table.Allows(user, access)) return;
  constexpr const char* kReasons[] = {"is not shared with", "is not shared for writing with",
                                      "belongs to another user than"};
  Refuse(Refusal::kDenied, "The table {} {} {}", table.name, kReasons[static_cast<int>(access)],
         Printable(user));
}

void CheckWhole(const Table& table) {
  if (table.damage.empty()) return;
  Refuse(Refusal::kDamaged, "The table {} can only be dropped or overwritten. {}", table.name,
         table.damage);
}

// For segments that were written while the table had other columns.
void CheckSameColumns(const Intent& intent, const Table& table) {
  if (intent.schema->Equals(*table.schema)) return;
  static_cast<void>(Conformer(*intent.schema, table.schema));
  Refuse(Refusal::kInvalid, "The columns of {} have changed since the write began", table.name);
}

void SetUsers(const Catalog::Users& given, std::vector<std::string>& users) {
  if (!given) return;
  const auto fits = [](auto& user) { return !user.empty() && user.size() <= kMaxNameBytes; };
  if (given->size() > kMaxSharedUsers || !std::ranges::all_of(*given, fits)) {
    Refuse(Refusal::kInvalid, "A table can be shared with {} users, each named by 1 to {} bytes",
           kMaxSharedUsers, kMaxNameBytes);
  }
  users = *given;
}

}  // namespace

Catalog::Catalog(const Options& options, const Clock& clock)
    : clock_(clock),
      snapshot_timeout_(options.snapshot_timeout),
      quota_(options.quota_bytes, [this] { return Reclaim(); }),
      disk_(options.folder) {
  for (Table& loaded : disk_.Load(quota_)) {
    const auto table = std::make_shared<const Table>(std::move(loaded));
    if (const auto [other, added] = tables_.emplace(table->name, table); !added) {
      Refuse(Refusal::kDamaged, "The manifests {}.json and {}.json both name the table {}",
             table->id, other->second->id, table->name);
    }
  }
}

std::vector<TablePtr> Catalog::ListAll() const {
  const std::scoped_lock lock(mutex_);
  const auto all = std::views::values(tables_);
  return {all.begin(), all.end()};
}

std::vector<TablePtr> Catalog::List(const std::string& user) const {
  std::vector<TablePtr> tables = ListAll();
  std::erase_if(tables, [&](const TablePtr& table) { return !table->Allows(user, Access::kRead); });
  return tables;
}

TablePtr Catalog::Get(const std::string& user, const std::string& name, Access access) const {
  TablePtr table = Find(name);
  if (!table) Refuse(Refusal::kNotFound, "The store has no table {}", Printable(name));
  CheckAccess(*table, user, access);
  return table;
}

Snapshot Catalog::Read(const std::string& user, const std::string& name, const std::string& id,
                       bool keep) {
  // One lock for all of it, or an overwrite could come between the look-up and the lease.
  const std::scoped_lock lock(mutex_);
  const auto found = tables_.find(name);
  if (found == tables_.end())
    Refuse(Refusal::kNotFound, "The store has no table {}", Printable(name));
  Snapshot snapshot{found->second, found->second->version};
  const Table& latest = *found->second;
  CheckAccess(latest, user, Access::kRead);
  if (!id.empty()) {
    std::from_chars(id.data() + (id.rfind('.') + 1), id.data() + id.size(), snapshot.version);
    const auto older = leases_.upper_bound({latest.id, snapshot.version});
    if (snapshot.version < latest.base_version && older != leases_.begin()) {
      snapshot.table = std::prev(older)->second.overwritten;
    }
    const TablePtr& table = snapshot.table;
    if (!table || table->id != latest.id || snapshot.id() != id ||
        snapshot.version < table->base_version || snapshot.version > table->version) {
      Refuse(Refusal::kGone,
             "The table {} has been overwritten or dropped since this read was planned, and its "
             "earlier rows are no longer kept. Run the query again",
             latest.name);
    }
  }
  CheckWhole(*snapshot.table);
  if (keep) leases_[{latest.id, snapshot.table->base_version}].last_used = clock_.Now();
  return snapshot;
}

Intent Catalog::Prepare(const std::string& user, const std::string& name, Mode mode,
                        const arrow::Schema& given) const {
  const TablePtr table = CheckWritable(user, name, mode);
  const bool defines = mode == Mode::kCreate || mode == Mode::kReplace;
  if (!table || defines) return {user, name, mode, StoredSchema(given, defines)};
  static_cast<void>(Conformer(given, table->schema));
  return {user, name, mode, table->schema};
}

Segment::Ptr Catalog::NewSegment(const SchemaPtr& schema, const std::function<BatchPtr()>& next) {
  return Segment::Write(disk_.segments(), schema, next, quota_);
}

TablePtr Catalog::Commit(const Intent& intent, const std::string& write,
                         const std::vector<Segment::Ptr>& segments) {
  const std::scoped_lock changing(changing_);
  const TablePtr before = CheckWritable(intent.user, intent.table, intent.mode);
  Table after = before ? *before : Table{Uuid::Random().ToString(), intent.table, intent.user};
  if (!before || intent.mode == Mode::kReplace) after.schema = intent.schema;
  CheckSameColumns(intent, after);
  ++after.version;
  if (!before || intent.mode != Mode::kAppend) {
    after.base_version = after.version;
    after.parts.clear();
    after.damage.clear();
  }
  for (const Segment::Ptr& segment : segments) {
    if (segment->rows() > 0) after.parts.push_back({segment, after.version});
  }
  if (after.parts.size() > kMaxSegments) {
    Refuse(Refusal::kTooLarge, "A table may have {} segments. Overwrite {} with its own rows",
           kMaxSegments, after.name);
  }
  if (after.commits.size() >= kRememberedCommits) after.commits.erase(after.commits.begin());
  after.commits.push_back({write, intent.user, after.version});
  return Publish(before, std::move(after));
}

std::optional<Table::Commit> Catalog::FindCommit(const std::string& write) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, table] : tables_) {
    const auto found = std::ranges::find(table->commits, write, &Table::Commit::write);
    if (found != table->commits.end()) return *found;
  }
  return std::nullopt;
}

void Catalog::Drop(const std::string& user, const std::string& name) {
  const std::scoped_lock changing(changing_);
  const TablePtr table = Get(user, name, Access::kOwn);
  disk_.Remove(*table);
  for (const Table::Part& part : table->parts) part.segment->set_in_manifest(false);
  const std::scoped_lock lock(mutex_);
  tables_.erase(name);
  std::erase_if(leases_, [&](const auto& lease) { return lease.first.first == table->id; });
}

TablePtr Catalog::Rename(const std::string& user, const std::string& name,
                         const std::string& new_name) {
  const std::scoped_lock changing(changing_);
  const TablePtr before = Get(user, name, Access::kOwn);
  CheckWhole(*before);
  CheckName(new_name);
  if (const TablePtr other = Find(new_name); other && other != before) {
    Refuse(Refusal::kExists, "The table {} exists already", other->name);
  }
  Table after = *before;
  after.name = new_name;
  return Publish(before, std::move(after));
}

TablePtr Catalog::Share(const std::string& user, const std::string& name, const Users& readers,
                        const Users& writers) {
  const std::scoped_lock changing(changing_);
  const TablePtr before = Get(user, name, Access::kOwn);
  CheckWhole(*before);
  Table after = *before;
  SetUsers(readers, after.readers);
  SetUsers(writers, after.writers);
  return Publish(before, std::move(after));
}

void Catalog::Sweep() {
  std::vector<TablePtr> freed;  // After the lock, since unmapping takes time.
  const std::scoped_lock lock(mutex_);
  std::erase_if(leases_, [&](const auto& entry) {
    if (!clock_.Exceeded(entry.second.last_used, snapshot_timeout_)) return false;
    freed.push_back(entry.second.overwritten);
    return true;
  });
}

TablePtr Catalog::Find(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = tables_.find(name);
  return found == tables_.end() ? nullptr : found->second;
}

// Null if the write would create the table.
TablePtr Catalog::CheckWritable(const std::string& user, const std::string& name, Mode mode) const {
  TablePtr table = Find(name);
  if (!table) {
    CheckName(name);
    const std::scoped_lock lock(mutex_);
    if (tables_.size() < kMaxTables) return nullptr;
    Refuse(Refusal::kTooLarge, "The store may have {} tables", kMaxTables);
  }
  if (mode == Mode::kCreate) Refuse(Refusal::kExists, "The table {} exists already", table->name);
  CheckAccess(*table, user, mode == Mode::kReplace ? Access::kOwn : Access::kWrite);
  if (mode == Mode::kAppend) CheckWhole(*table);
  return table;
}

TablePtr Catalog::Publish(const TablePtr& before, Table after) {
  auto table = std::make_shared<const Table>(std::move(after));
  disk_.Save(*table);
  for (const Table::Part& part : table->parts) part.segment->set_in_manifest(true);
  const bool overwrites = before && before->base_version != table->base_version;
  if (overwrites) {
    for (const Table::Part& part : before->parts) part.segment->set_in_manifest(false);
  }

  const std::scoped_lock lock(mutex_);
  if (before) tables_.erase(before->name);
  tables_.emplace(table->name, table);
  if (overwrites) {
    const auto lease = leases_.find({before->id, before->base_version});
    if (lease != leases_.end()) lease->second.overwritten = before;
  }
  return table;
}

// Gives up the overwritten rows that were read longest ago, unless a scan is on them now.
bool Catalog::Reclaim() {
  TablePtr freed;
  const std::scoped_lock lock(mutex_);
  auto oldest = leases_.end();
  for (auto lease = leases_.begin(); lease != leases_.end(); ++lease) {
    if (lease->second.overwritten.use_count() != 1) continue;
    if (oldest == leases_.end() || lease->second.last_used < oldest->second.last_used)
      oldest = lease;
  }
  if (oldest == leases_.end()) return false;
  freed = oldest->second.overwritten;
  leases_.erase(oldest);
  return true;
}

}  // namespace foxtail::tables
