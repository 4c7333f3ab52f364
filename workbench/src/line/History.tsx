import { api, ask, type Line } from "../api";
import { Dialog } from "../controls";
import { useFetched } from "../useFetched";
import { modelName } from "../words";
import type { Typing } from "./useTyping";

export function byline(author: Line["author"]): string {
  if (!author) return "not yet read";
  const name = author.act === "read" ? modelName(author.name) : author.name;
  const time = Date.parse(author.time) ? `, ${new Date(author.time).toLocaleString()}` : "";
  return `${author.act}${name && ` by ${name}`}${time}`;
}

type Props = { page: string; line: Line; typing: Typing; onClose: () => void };

export function History({ page, line, typing, onClose }: Props) {
  const params = { path: { page_id: page, line_id: line.id } };
  const { value = [] } = useFetched(
    () => ask(api.GET("/api/v1/pages/{page_id}/lines/{line_id}/history", { params })),
    line.version,
  );
  const closing = (action: () => void) => () => {
    action();
    onClose();
  };
  return (
    <Dialog title="This line’s history" onClose={onClose}>
      <ol class="history">
        {[line, ...value].map(({ text, marks, author }, index) => (
          <li key={`${text} ${author?.time}`}>
            <span>
              <span class="reading" dir="auto">
                {text}
              </span>
              <span class="quiet">{byline(author)}</span>
            </span>
            {index > 0 && (
              <button type="button" onClick={closing(() => typing.restore({ text, marks }))}>
                Restore
              </button>
            )}
          </li>
        ))}
      </ol>
      {typing.isChecked && (
        <button type="button" onClick={closing(typing.withdraw)}>
          Let the model read it again
        </button>
      )}
    </Dialog>
  );
}
