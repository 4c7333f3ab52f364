/** All that was done to a page, by anybody and at any time. */
import { api, ask, type Operation, type Page } from "../api";
import { Dialog } from "../controls";
import { saveAll } from "../line/drafts";
import { useFetched } from "../useFetched";
import type { PageState } from "./usePage";

type Props = { page: Page; state: PageState; onClose: () => void };

export function PageHistory({ page, state, onClose }: Props) {
  const { value, error } = useFetched(async () => {
    await saveAll();
    const params = { path: { page_id: page.id } };
    return ask(api.GET("/api/v1/pages/{page_id}/revisions", { params }));
  }, page.version);
  const numbers = page.regions.flatMap((region) => region.lines).map(({ id }) => id);
  const button = (label: string, operation: Operation) => (
    <button
      type="button"
      disabled={state.isBusy}
      onClick={() => {
        state.apply(operation);
        onClose();
      }}
    >
      {label}
    </button>
  );
  return (
    <Dialog title="This page’s history" onClose={onClose}>
      <p class="quiet">
        {value?.length === 0
          ? "Nobody has changed this page yet."
          : "“Undo” takes back one step and keeps the later ones. “Go back” gives the whole page as it was after that step. Both can be undone."}
      </p>
      {error && <p class="problem">{error}</p>}
      <ol class="history">
        {value?.map(({ first, last, label, name, time, line, replaced }) => (
          <li key={first}>
            <span>
              {label || (first > 1 ? "Changed by a model or another program" : "As it first was")}
              {numbers.includes(line) && ` in line ${numbers.indexOf(line) + 1}`}
              <span class="quiet">
                {replaced && (
                  <>
                    was <q dir="auto">{replaced}</q> ·{" "}
                  </>
                )}
                {label && [name, new Date(time).toLocaleString()].filter(Boolean).join(", ")}
              </span>
            </span>
            {label && button("Undo", { op: "undo", first, last })}
            {button("Go back", { op: "restore", revision: last })}
          </li>
        ))}
      </ol>
      <p class="row">
        {button("Read the unchecked lines again", { op: "read_again" })}
        {button("Start the page afresh", { op: "find_lines" })}
      </p>
    </Dialog>
  );
}
