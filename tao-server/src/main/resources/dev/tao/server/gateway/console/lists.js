// The lists that the schema declares, in the shape of association types, since they are read in the same way.

/** By name, every association type and declared list. A list with no per has no from: it is at id 0 alone. */
export function readableTypes(schema) {
  const lists = Object.entries(schema.lists ?? {}).map(([name, list]) => {
    const fields = schema.objects[list.of].fields;
    const from = list.per && (fields[list.per]?.ref ?? schema.associations[list.per]?.to ?? "any");
    return [name, { from, to: list.of, fields: {}, by: list.by, order: fields[list.by]?.type ?? "int" }];
  });
  return new Map([...Object.entries(schema.associations), ...lists]);
}

/** The float whose order an entry's time has: its bits, with all but the sign flipped if it is negative. */
export function floatOf(time) {
  const order = BigInt(time);
  return new Float64Array(BigInt64Array.of(order < 0n ? order ^ (2n ** 63n - 1n) : order).buffer)[0];
}
