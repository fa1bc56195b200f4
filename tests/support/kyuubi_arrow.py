"""Reads Arrow results by the rules of Kyuubi's JDBC driver.

No Arrow schema travels. The driver derives one from the Thrift column types and loads each page's
buffers against it, so a batch in any other layout would be misread.
"""

from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

import pyarrow as pa
from TCLIService.ttypes import TTypeId

from tests.support.thrift_client import Operation, Row

ARROW_FORMAT = {"kyuubi.operation.result.format": "arrow"}
FORMAT_HINT = "__kyuubi_operation_result_format__"
TIMESTAMP_HINT = "__kyuubi_operation_result_arrow_timestampAsString__"
END_OF_STREAM = b"\xff\xff\xff\xff\0\0\0\0"

PLAIN_TYPES = {
    TTypeId.NULL_TYPE: pa.null(),
    TTypeId.BOOLEAN_TYPE: pa.bool_(),
    TTypeId.TINYINT_TYPE: pa.int8(),
    TTypeId.SMALLINT_TYPE: pa.int16(),
    TTypeId.INT_TYPE: pa.int32(),
    TTypeId.BIGINT_TYPE: pa.int64(),
    TTypeId.FLOAT_TYPE: pa.float32(),
    TTypeId.DOUBLE_TYPE: pa.float64(),
    TTypeId.STRING_TYPE: pa.string(),
    TTypeId.BINARY_TYPE: pa.binary(),
    TTypeId.DATE_TYPE: pa.date32(),
    TTypeId.ARRAY_TYPE: pa.string(),
    TTypeId.MAP_TYPE: pa.string(),
    TTypeId.STRUCT_TYPE: pa.string(),
}


def hints(operation: Operation) -> dict[str, str]:
    messages = operation.call("GetResultSetMetadata").status.infoMessages or []
    return dict(message.split("=") for message in messages)


def arrow_rows(operation: Operation, max_rows: int = 1000) -> list[Row]:
    """Fetches the rows that are left. A timestamp becomes the local time that the driver shows."""
    hinted = hints(operation)
    assert hinted[FORMAT_HINT] == "arrow"
    as_string = hinted[TIMESTAMP_HINT] == "true"
    schema = pa.schema(
        (column.columnName, _arrow_type(column.typeDesc.types[0].primitiveEntry, as_string))
        for column in operation.columns()
    )
    rows: list[Row] = []
    while columns := operation.fetch(max_rows).columns:
        (column,) = columns
        (page,) = column.binaryVal.values
        assert column.binaryVal.nulls == b""
        assert page.endswith(END_OF_STREAM)
        batch = pa.ipc.read_record_batch(pa.ipc.read_message(page), schema)
        batch.validate(full=True)
        if batch.num_rows == 0:
            break
        cells = ([_local(value) for value in array.to_pylist()] for array in batch.columns)
        rows += zip(*cells, strict=True)
    return rows


def _arrow_type(entry: Any, timestamp_as_string: bool) -> Any:
    qualifiers = entry.typeQualifiers.qualifiers if entry.typeQualifiers else None
    if entry.type == TTypeId.DECIMAL_TYPE:
        assert qualifiers, "the driver refuses a decimal without qualifiers"
        return pa.decimal128(qualifiers["precision"].i32Value, qualifiers["scale"].i32Value)
    if entry.type == TTypeId.TIMESTAMP_TYPE:
        if timestamp_as_string:
            return pa.string()
        assert qualifiers is not None, "the driver refuses a timestamp without qualifiers"
        zone = qualifiers.get("session.timeZone")
        return pa.timestamp("us", ZoneInfo(zone.stringValue) if zone and zone.stringValue else UTC)
    return PLAIN_TYPES[entry.type]


def _local(value: object) -> object:
    return value.replace(tzinfo=None) if isinstance(value, datetime) else value
