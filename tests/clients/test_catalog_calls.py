"""The layouts and patterns of the calls behind JDBC's DatabaseMetaData."""

import pytest

pytestmark = pytest.mark.usefixtures("shop")

LAYOUTS = {
    "GetCatalogs": "TABLE_CAT",
    "GetSchemas": "TABLE_SCHEM TABLE_CATALOG",
    "GetTableTypes": "TABLE_TYPE",
    "GetTables": """TABLE_CAT TABLE_SCHEM TABLE_NAME TABLE_TYPE REMARKS TYPE_CAT TYPE_SCHEM
        TYPE_NAME SELF_REFERENCING_COL_NAME REF_GENERATION""",
    "GetColumns": """TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME DATA_TYPE TYPE_NAME COLUMN_SIZE
        BUFFER_LENGTH DECIMAL_DIGITS NUM_PREC_RADIX NULLABLE REMARKS COLUMN_DEF SQL_DATA_TYPE
        SQL_DATETIME_SUB CHAR_OCTET_LENGTH ORDINAL_POSITION IS_NULLABLE SCOPE_CATALOG SCOPE_SCHEMA
        SCOPE_TABLE SOURCE_DATA_TYPE IS_AUTO_INCREMENT""",
    "GetFunctions": "FUNCTION_CAT FUNCTION_SCHEM FUNCTION_NAME REMARKS FUNCTION_TYPE SPECIFIC_NAME",
    "GetTypeInfo": """TYPE_NAME DATA_TYPE PRECISION LITERAL_PREFIX LITERAL_SUFFIX CREATE_PARAMS
        NULLABLE CASE_SENSITIVE SEARCHABLE UNSIGNED_ATTRIBUTE FIXED_PREC_SCALE AUTO_INCREMENT
        LOCAL_TYPE_NAME MINIMUM_SCALE MAXIMUM_SCALE SQL_DATA_TYPE SQL_DATETIME_SUB
        NUM_PREC_RADIX""",
    "GetPrimaryKeys": "TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME KEY_SEQ PK_NAME",
    "GetCrossReference": """PKTABLE_CAT PKTABLE_SCHEM PKTABLE_NAME PKCOLUMN_NAME FKTABLE_CAT
        FKTABLE_SCHEM FKTABLE_NAME FKCOLUMN_NAME KEY_SEQ UPDATE_RULE DELETE_RULE FK_NAME PK_NAME
        DEFERRABILITY""",
}
# The values of java.sql.Types.
INTEGER, DECIMAL, VARCHAR, BIGINT, DATE = 4, 3, 12, -5, 91


def listing(session, method, columns, **fields):
    """Returns the named columns, fetched at once as drivers do: they never poll a catalog call."""
    with session.start(method, **fields) as operation:
        rows = operation.rows()
        positions = [operation.names().index(name) for name in columns.split()]
    return [tuple(row[position] for position in positions) for row in rows]


@pytest.mark.parametrize("method", LAYOUTS)
def test_layout(session, method):
    fields = {"functionName": "%"} if method == "GetFunctions" else {}
    operation = session.start(method, **fields)
    assert operation.handle.hasResultSet
    assert operation.names() == LAYOUTS[method].split()
    assert len(operation.fetch().columns) == len(operation.names())


def test_there_are_no_catalogs_and_no_keys(session):
    assert session.start("GetCatalogs").rows() == []
    assert session.start("GetPrimaryKeys", schemaName="shop", tableName="items").rows() == []
    assert session.start("GetCrossReference", parentTableName="items").rows() == []


def test_table_types(session):
    assert session.start("GetTableTypes").rows() == [("TABLE",), ("VIEW",)]


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        *((everything, ["default", "shop"]) for everything in (None, "", "%", "*", ".*")),
        *((pattern, ["shop"]) for pattern in ("shop", "SHOP", "s%", "sh_p", "s.*")),
        *((nothing, []) for nothing in ("sho", "sh\\_p", "(", "' OR ''='")),
    ],
)
def test_schema_patterns(session, pattern, names):
    assert session.start("GetSchemas", schemaName=pattern).rows() == [(name, "") for name in names]


VISITS = ("default", "visits", "TABLE")
ITEMS = ("shop", "items", "TABLE")
PRICED = ("shop", "priced", "VIEW")


@pytest.mark.parametrize(
    ("fields", "tables"),
    [
        ({}, [VISITS, ITEMS, PRICED]),
        ({"schemaName": ".*", "tableName": ".*"}, [VISITS, ITEMS, PRICED]),
        ({"catalogName": "", "schemaName": "shop", "tableName": "%"}, [ITEMS, PRICED]),
        ({"tableName": "%s"}, [VISITS, ITEMS]),
        ({"tableName": "ITEM_"}, [ITEMS]),
        ({"tableTypes": ["VIEW"]}, [PRICED]),
        ({"tableTypes": ["TABLE", "INDEX"]}, [VISITS, ITEMS]),
        ({"tableTypes": []}, [VISITS, ITEMS, PRICED]),
        ({"schemaName": "missing"}, []),
    ],
)
def test_tables(session, fields, tables):
    assert listing(session, "GetTables", "TABLE_SCHEM TABLE_NAME TABLE_TYPE", **fields) == tables


def test_columns(session):
    table = {"schemaName": "shop", "tableName": "items"}
    columns = "ORDINAL_POSITION COLUMN_NAME DATA_TYPE TYPE_NAME IS_NULLABLE"
    assert listing(session, "GetColumns", columns, **table) == [
        (1, "id", INTEGER, "INT", "YES"),
        (2, "name", VARCHAR, "STRING", "YES"),
        (3, "price", DECIMAL, "DECIMAL(10,2)", "YES"),
    ]
    assert listing(session, "GetColumns", "REMARKS", columnName="name", **table) == [("as sold",)]


def test_a_column_pattern_keeps_the_positions(session):
    columns = "TABLE_NAME ORDINAL_POSITION COLUMN_SIZE DECIMAL_DIGITS"
    assert listing(session, "GetColumns", columns, columnName="pri%") == [
        ("items", 3, 10, 2),
        ("priced", 2, 10, 2),
    ]


def test_columns_of_files(session):
    assert listing(session, "GetColumns", "COLUMN_NAME DATA_TYPE", tableName="visits") == [
        ("page", VARCHAR),
        ("hits", BIGINT),
        ("day", DATE),
    ]


def test_functions(session):
    names = listing(session, "GetFunctions", "FUNCTION_NAME", functionName="lowe_")
    assert names == [("lower",)]


def test_type_info_covers_the_types_of_columns(session):
    types = dict(listing(session, "GetTypeInfo", "TYPE_NAME DATA_TYPE"))
    wanted = {"INT": INTEGER, "STRING": VARCHAR, "DECIMAL": DECIMAL, "BIGINT": BIGINT, "DATE": DATE}
    assert wanted.items() <= types.items()
