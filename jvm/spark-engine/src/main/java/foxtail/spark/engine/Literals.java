package foxtail.spark.engine;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.execution.arrow.ArrowConverters$;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The values of a statement's parameters. */
final class Literals {
  private Literals() {}

  /** Takes an Arrow IPC stream of one row. */
  static List<Literal> read(byte[] stream) throws Exception {
    var read = ArrowConverters$.MODULE$.fromIPCStream(stream);
    InternalRow row;
    try {
      row = UnsafeProjection.create(read._2()).apply(read._1().next()); // Out of Arrow's buffers.
    } finally {
      read._1().close();
    }
    List<Literal> values = new ArrayList<>();
    for (StructField field : read._2().fields()) {
      DataType type = field.dataType();
      values.add(new Literal(unpacked(row.get(values.size(), type), type), type));
    }
    return values;
  }

  // Spark can print only these forms, in a column's name and in a plan.
  private static Object unpacked(Object value, DataType type) {
    if (value instanceof ArrayData array && type instanceof ArrayType of) {
      return elements(array, of.elementType());
    }
    if (value instanceof MapData map && type instanceof MapType of) {
      return new ArrayBasedMapData(
          elements(map.keyArray(), of.keyType()), elements(map.valueArray(), of.valueType()));
    }
    if (!(value instanceof InternalRow row && type instanceof StructType of)) return value;
    Object[] members = new Object[of.length()];
    Arrays.setAll(
        members, i -> unpacked(row.get(i, of.apply(i).dataType()), of.apply(i).dataType()));
    return new GenericInternalRow(members);
  }

  private static ArrayData elements(ArrayData array, DataType type) {
    Object[] elements = new Object[array.numElements()];
    Arrays.setAll(elements, i -> unpacked(array.get(i, type), type));
    return new GenericArrayData(elements);
  }
}
