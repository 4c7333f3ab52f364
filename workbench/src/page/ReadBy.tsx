import type { Line } from "../api";
import { counted } from "../words";

/** Names the other models whose text stands on a page. hwr signs with the name of a file. */
export function ReadBy({ lines }: { lines: Line[] }) {
  const names = lines.flatMap(({ text, author }) =>
    text && author?.act === "read" && author.name && !author.name.includes(".hwr")
      ? [author.name]
      : [],
  );
  if (!names.length) return null;
  return (
    <p class="quiet">
      {[...new Set(names)].join(" and ")} wrote {counted(names.length, "line")} that nobody has
      checked.
    </p>
  );
}
