// For tao's own IntrospectionTest. With no argument it prints the reference package's introspection query. Given files of
// replies to that, it prints what the package finds wrong with each, or "valid".
import console from "node:console";
import { readFileSync } from "node:fs";
import { argv } from "node:process";
import { buildClientSchema, getIntrospectionQuery, validateSchema } from "graphql";

const files = argv.slice(2);
if (files.length === 0) {
  console.log(getIntrospectionQuery({ specifiedByUrl: true, directiveIsRepeatable: true, schemaDescription: true, inputValueDeprecation: true, oneOf: true }));
}
for (const file of files) {
  console.log(`${file}: ${faultsOf(JSON.parse(readFileSync(file, "utf8"))).join("; ") || "valid"}`);
}

function faultsOf(reply) {
  try {
    return (reply.errors ?? validateSchema(buildClientSchema(reply.data))).map(({ message }) => message);
  } catch (error) {
    return [error.message];
  }
}
