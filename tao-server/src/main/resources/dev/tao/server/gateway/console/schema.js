import { Diagram } from "./diagram.js";
import { exploreLink, h, link, table, text, whole, wideCard } from "./parts.js";
import { useSchema } from "./types.js";

export const SchemaPage = () =>
  useSchema((schema, isOld) => h("div", { class: isOld ? "group old" : "group" },
    wideCard("Types", h(Diagram, { schema })),
    wideCard("Objects", table(["Name", "Fields"], Object.entries(schema.objects).map(([name, type]) => [name, detailsOf(type)]), Object.keys(schema.objects))),
    wideCard("Associations", table(
      ["Name", "From", "To", "Inverse", "Limit", "Fields"],
      Object.entries(schema.associations).map(([name, type]) => [name, type.from, type.to, type.inverse, whole(type.limit), detailsOf(type)]),
      Object.keys(schema.associations))),
    schema.lists && wideCard("Lists", lists(schema.lists))));

/** A list with no per is at id 0, so it can be opened from here. @param {Record<string, DeclaredList>} declared */
const lists = (declared) =>
  table(["Name", "Of", "Per", "By", "Unless", "Limit"], Object.entries(declared).map(([name, list]) => [
    list.per ? name : link(exploreLink("", "0", name), name),
    list.of, list.per, list.by, list.unless?.join(", "), whole(list.limit),
  ]), Object.keys(declared));

/** The fields, each with what the schema has tao keep for it. @param {ObjectType} type */
function detailsOf(type) {
  return text(Object.entries(type.fields ?? {}).map(([name, field]) => {
    const keys = [
      field.unique && (field.unique === true ? "unique" : "unique, ignoring case"),
      field.ref && `ref ${field.ref}`,
      field.on_erase && `on_erase ${field.on_erase}`,
      type.sum?.includes(name) && "sum",
      type.expires === name && "expires",
    ].filter(Boolean);
    return `${name}: ${field.type}${keys.length > 0 ? ` (${keys.join(", ")})` : ""}`;
  }).join(", "));
}
