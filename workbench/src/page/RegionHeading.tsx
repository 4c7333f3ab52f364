import { Trash2 } from "lucide-preact";
import type { Schema } from "../api";
import { Tool } from "../controls";
import type { Apply } from "./usePage";

const TYPES: Record<string, string> = {
  "": "Text",
  MainZone: "Main text",
  MarginTextZone: "Margin",
  "MainZone:heading": "Heading",
  RunningTitleZone: "Running title",
  NumberingZone: "Page number",
  StampZone: "Stamp",
  TableZone: "Table",
  GraphicZone: "Picture",
};

type Props = { region: Schema["Region"]; onMend?: Apply };

/** With `onMend`, the region's type can be changed. */
export function RegionHeading({ region: { id, type, cell, lines }, onMend }: Props) {
  if (cell) return <h2>{`Row ${cell[0] + 1}, column ${cell[1] + 1}`}</h2>;
  if (!onMend) return <h2>{TYPES[type] ?? type}</h2>;
  return (
    <div class="row region-tools">
      <select
        aria-label="Type of the region"
        value={type}
        onChange={(event) =>
          onMend({ op: "retype_region", region: id, type: event.currentTarget.value })
        }
      >
        {Object.entries({ [type]: type, ...TYPES }).map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      {!lines.length && (
        <Tool
          icon={Trash2}
          label="Delete the region"
          onClick={() => onMend({ op: "delete_region", region: id })}
        />
      )}
    </div>
  );
}
