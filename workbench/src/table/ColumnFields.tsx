/** The name and the kind of one column of a form, and what that kind needs to be told. */
import { SquareSplitHorizontal, Trash2 } from "lucide-preact";
import type { Schema } from "../api";
import { Tool } from "../controls";

export type Column = Schema["WrittenColumn"];
type Kind = NonNullable<Column["kind"]>;

const KINDS: Record<Kind, string> = {
  text: "Text",
  name: "Name",
  number: "Number",
  date: "Date",
  list: "One of a list",
};
const ORDERS: Partial<Record<Kind, Record<string, string>>> = {
  name: { rising: "Alphabetical" },
  number: { counting: "Counting up by one", rising: "Never falling" },
  date: { rising: "In order of time" },
  list: { rising: "Alphabetical" },
};
const RANGES: Partial<Record<Kind, [string, string, string]>> = {
  number: ["1", "31", "[0-9]{1,9}"],
  date: ["1903", "1912-06-30", "[0-9]{4}(-[0-9]{2}){0,2}"],
};
const LISTS: Partial<Record<Kind, string>> = {
  name: "Names to expect, one a line, if you have any",
  list: "The entries, one a line",
};

/** Without what its kind has no use for. */
export function tidied(column: Column, index: number): Column {
  const kind = column.kind ?? "text";
  return {
    name: column.name.trim() || `Column ${index + 1}`,
    kind,
    language: column.language,
    ...(ORDERS[kind]?.[column.order ?? ""] && { order: column.order }),
    ...(RANGES[kind] && { from: column.from, to: column.to }),
    ...(LISTS[kind] && {
      entries: column.entries?.map((entry) => entry.replaceAll("\t", " ").trim()).filter(Boolean),
      entries_file: column.entries_file,
    }),
  };
}

type Props = {
  column: Column;
  index: number;
  onFocus: () => void;
  onChange: (column: Column) => void;
  onSplit: () => void;
  onRemove?: () => void;
};

export function ColumnFields({ column, index, onFocus, onChange, onSplit, onRemove }: Props) {
  const kind = column.kind ?? "text";
  const [orders, range, list] = [ORDERS[kind], RANGES[kind], LISTS[kind]];
  const bound = (field: "name" | "kind" | "order" | "from" | "to") => ({
    value: column[field] ?? "",
    onInput: (event: Event) =>
      onChange({ ...column, [field]: (event.target as HTMLInputElement).value }),
  });
  const options = (labels: Record<string, string>) =>
    Object.entries(labels).map(([value, label]) => (
      <option key={value} value={value}>
        {label}
      </option>
    ));
  return (
    <fieldset class="card" aria-label={`Column ${index + 1}`} onFocusIn={onFocus}>
      <div class="row">
        <b>{index + 1}</b>
        <input
          class="wide"
          dir="auto"
          aria-label="Name"
          placeholder={`Column ${index + 1}`}
          maxLength={200}
          {...bound("name")}
        />
        <select aria-label="Kind" {...bound("kind")} value={kind}>
          {options(KINDS)}
        </select>
        <Tool icon={SquareSplitHorizontal} label="Split this column in two" onClick={onSplit} />
        <Tool
          icon={Trash2}
          label="Remove this column"
          disabled={!onRemove}
          onClick={() => onRemove?.()}
        />
      </div>
      {orders && (
        <div class="row">
          {range &&
            (["from", "to"] as const).map((end, which) => (
              <label key={end}>
                {end}{" "}
                <input
                  size={kind === "date" ? 13 : 6}
                  placeholder={`e.g. ${range[which]}`}
                  title={`Such as ${range[0]} or ${range[1]}, or nothing`}
                  pattern={range[2]}
                  {...bound(end)}
                />
              </label>
            ))}
          <select
            aria-label="Order"
            {...bound("order")}
            value={orders[column.order ?? ""] ? column.order : ""}
          >
            {options({ "": "In no order", ...orders })}
          </select>
        </div>
      )}
      {list && (
        <textarea
          dir="auto"
          aria-label={list}
          placeholder={column.entries_file ? `Beside those in ${column.entries_file}` : list}
          required={kind === "list" && !column.entries_file}
          value={column.entries?.join("\n") ?? ""}
          onInput={(event) =>
            onChange({ ...column, entries: event.currentTarget.value.split("\n") })
          }
        />
      )}
    </fieldset>
  );
}
