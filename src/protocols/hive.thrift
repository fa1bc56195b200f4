// The HiveServer2 protocol, as far as Foxtail speaks it. Field numbers, types and method names are
// fixed by the clients; the other names are ours. A union is written as a struct of optional
// fields, which is the same on the wire. Where a client may send any number, an enum is an i32.
namespace cpp foxtail.hive

enum ProtocolVersion { V1 = 0, V6 = 5, V10 = 9, V11 = 10 }

enum StatusCode { SUCCESS = 0, SUCCESS_WITH_INFO = 1, STILL_EXECUTING = 2, ERROR = 3, INVALID_HANDLE = 4 }

struct Status {
  1: required StatusCode code = StatusCode.SUCCESS
  2: optional list<string> notes
  3: optional string sql_state
  4: optional i32 error_code
  5: optional string message
}

// ---- Handles

struct Identifier {
  1: required binary guid
  2: required binary secret
}

struct SessionHandle {
  1: required Identifier id
}

enum OperationType {
  EXECUTE_STATEMENT = 0, GET_TYPE_INFO = 1, GET_CATALOGS = 2, GET_SCHEMAS = 3, GET_TABLES = 4,
  GET_TABLE_TYPES = 5, GET_COLUMNS = 6, GET_FUNCTIONS = 7, UNKNOWN = 8
}

struct OperationHandle {
  1: required Identifier id
  2: required i32 type  // OperationType
  3: required bool has_result_set
}

// ---- Result schemas

enum TypeId {
  BOOLEAN = 0, TINYINT = 1, SMALLINT = 2, INT = 3, BIGINT = 4, FLOAT = 5, DOUBLE = 6, STRING = 7,
  TIMESTAMP = 8, BINARY = 9, ARRAY = 10, MAP = 11, STRUCT = 12, DECIMAL = 15, VOID = 16, DATE = 17,
  VARCHAR = 18, CHAR = 19, INTERVAL_YEAR_MONTH = 20, INTERVAL_DAY_TIME = 21
}

struct Qualifier {
  1: optional i32 number
  2: optional string text
}

struct Qualifiers {
  1: required map<string, Qualifier> by_name
}

struct PrimitiveType {
  1: required TypeId id
  2: optional Qualifiers qualifiers
}

struct TypeEntry {
  1: optional PrimitiveType primitive
}

struct Type {
  1: required list<TypeEntry> entries
}

struct ColumnDescription {
  1: required string name
  2: required Type type
  3: required i32 position
  4: optional string comment
}

struct Schema {
  1: required list<ColumnDescription> columns
}

// ---- Rows, before protocol V6. An absent value is NULL.

struct BoolCell { 1: optional bool value }
struct ByteCell { 1: optional i8 value }
struct I16Cell { 1: optional i16 value }
struct I32Cell { 1: optional i32 value }
struct I64Cell { 1: optional i64 value }
struct DoubleCell { 1: optional double value }
struct StringCell { 1: optional string value }

struct Cell {
  1: optional BoolCell bool_cell
  2: optional ByteCell byte_cell
  3: optional I16Cell i16_cell
  4: optional I32Cell i32_cell
  5: optional I64Cell i64_cell
  6: optional DoubleCell double_cell
  7: optional StringCell string_cell
}

struct Row {
  1: required list<Cell> cells
}

// ---- Columns, from V6. Row i is NULL if bit i % 8 of byte i / 8 is set; `nulls` may be short.

struct BoolColumn { 1: required list<bool> values, 2: required binary nulls }
struct ByteColumn { 1: required list<i8> values, 2: required binary nulls }
struct I16Column { 1: required list<i16> values, 2: required binary nulls }
struct I32Column { 1: required list<i32> values, 2: required binary nulls }
struct I64Column { 1: required list<i64> values, 2: required binary nulls }
struct DoubleColumn { 1: required list<double> values, 2: required binary nulls }
struct StringColumn { 1: required list<binary> values, 2: required binary nulls }

struct Column {
  1: optional BoolColumn bools
  2: optional ByteColumn bytes
  3: optional I16Column i16s
  4: optional I32Column i32s
  5: optional I64Column i64s
  6: optional DoubleColumn doubles
  7: optional StringColumn strings
  8: optional StringColumn binaries
}

struct RowSet {
  1: required i64 first_row
  2: required list<Row> rows
  3: optional list<Column> columns
}

// ---- Sessions

struct StatusReply {
  1: required Status status
}

struct SessionRequest {
  1: required SessionHandle session
}

struct OpenSessionRequest {
  1: required i32 protocol  // ProtocolVersion
  2: optional string user
  3: optional string password
  4: optional map<string, string> configuration
}

struct OpenSessionReply {
  1: required Status status
  2: required ProtocolVersion protocol
  3: optional SessionHandle session
  4: optional map<string, string> configuration
}

enum InfoType {
  SERVER_NAME = 13, SEARCH_PATTERN_ESCAPE = 14, DBMS_NAME = 17, DBMS_VERSION = 18,
  IDENTIFIER_QUOTE = 29, MAX_COLUMN_NAME_LENGTH = 30, MAX_SCHEMA_NAME_LENGTH = 32,
  MAX_TABLE_NAME_LENGTH = 35, USER_NAME = 47, ODBC_KEYWORDS = 10006
}

struct GetInfoRequest {
  1: required SessionHandle session
  2: required i32 type  // InfoType
}

struct InfoValue {
  1: optional string text
  6: optional i64 length
}

struct GetInfoReply {
  1: required Status status
  2: required InfoValue value
}

struct SetClientInfoRequest {
  1: required SessionHandle session
  2: optional map<string, string> configuration
}

// ---- Starting operations

struct OperationReply {
  1: required Status status
  2: optional OperationHandle operation
}

struct ExecuteStatementRequest {
  1: required SessionHandle session
  2: required string statement
  3: optional map<string, string> overlay
  4: optional bool run_async = false
  5: optional i64 timeout_seconds = 0
}

struct GetSchemasRequest {
  1: required SessionHandle session
  2: optional string catalog
  3: optional string schema
}

struct GetTablesRequest {
  1: required SessionHandle session
  2: optional string catalog
  3: optional string schema
  4: optional string table
  5: optional list<string> table_types
}

struct GetColumnsRequest {
  1: required SessionHandle session
  2: optional string catalog
  3: optional string schema
  4: optional string table
  5: optional string column
}

struct GetFunctionsRequest {
  1: required SessionHandle session
  2: optional string catalog
  3: optional string schema
  4: optional string function_name
}

// ---- Following operations

struct OperationRequest {
  1: required OperationHandle operation
}

enum OperationState {
  INITIALIZED = 0, RUNNING = 1, FINISHED = 2, CANCELED = 3, CLOSED = 4, ERROR = 5, UNKNOWN = 6,
  PENDING = 7, TIMED_OUT = 8
}

struct GetOperationStatusRequest {
  1: required OperationHandle operation
  2: optional bool with_progress
}

enum ProgressState { IN_PROGRESS = 0, COMPLETE = 1, NOT_AVAILABLE = 2 }

struct Progress {
  1: required list<string> headers
  2: required list<list<string>> rows
  3: required double fraction
  4: required ProgressState state
  5: required string footer
  6: required i64 started_millis
}

struct GetOperationStatusReply {
  1: required Status status
  2: optional OperationState state
  3: optional string sql_state
  4: optional i32 error_code
  5: optional string message
  7: optional i64 started_millis
  8: optional i64 completed_millis
  9: optional bool has_result_set
  10: optional Progress progress
  11: optional i64 modified_rows
}

struct GetResultSetMetadataReply {
  1: required Status status
  2: optional Schema schema
}

enum Orientation { NEXT = 0, PRIOR = 1, RELATIVE = 2, ABSOLUTE = 3, FIRST = 4, LAST = 5 }

enum FetchType { ROWS = 0, LOG = 1 }

struct FetchResultsRequest {
  1: required OperationHandle operation
  2: required i32 orientation = 0  // Orientation
  3: required i64 max_rows
  4: optional i16 fetch_type = 0
}

struct FetchResultsReply {
  1: required Status status
  2: optional bool has_more_rows
  3: optional RowSet results
}

struct GetQueryIdReply {
  1: required string query_id
}

service HiveServer {
  OpenSessionReply OpenSession(1: OpenSessionRequest request)
  StatusReply CloseSession(1: SessionRequest request)
  GetInfoReply GetInfo(1: GetInfoRequest request)
  StatusReply SetClientInfo(1: SetClientInfoRequest request)

  OperationReply ExecuteStatement(1: ExecuteStatementRequest request)
  OperationReply GetTypeInfo(1: SessionRequest request)
  OperationReply GetCatalogs(1: SessionRequest request)
  OperationReply GetSchemas(1: GetSchemasRequest request)
  OperationReply GetTables(1: GetTablesRequest request)
  OperationReply GetTableTypes(1: SessionRequest request)
  OperationReply GetColumns(1: GetColumnsRequest request)
  OperationReply GetFunctions(1: GetFunctionsRequest request)
  OperationReply GetPrimaryKeys(1: SessionRequest request)
  OperationReply GetCrossReference(1: SessionRequest request)

  GetOperationStatusReply GetOperationStatus(1: GetOperationStatusRequest request)
  StatusReply CancelOperation(1: OperationRequest request)
  StatusReply CloseOperation(1: OperationRequest request)
  GetResultSetMetadataReply GetResultSetMetadata(1: OperationRequest request)
  FetchResultsReply FetchResults(1: FetchResultsRequest request)
  GetQueryIdReply GetQueryId(1: OperationRequest request)

  StatusReply GetDelegationToken(1: SessionRequest request)
  StatusReply CancelDelegationToken(1: SessionRequest request)
  StatusReply RenewDelegationToken(1: SessionRequest request)
}
