/** Renaming, moving and removing a page. */
import { useState } from "preact/hooks";
import { api, ask, type Page } from "../api";
import { refresh } from "../collection";
import { Dialog } from "../controls";
import { saveAll } from "../line/drafts";
import { go } from "../routes";
import { lastRemoved } from "../views/Removed";
import { counted } from "../words";

export function FileDialog({ page, onClose }: { page: Page; onClose: () => void }) {
  const [name, setName] = useState(page.file);
  const [state, setState] = useState({ isBusy: false, error: "" });
  const path = { page_id: page.id };
  const isPart = page.pages_in_file > 1;

  async function run(work: () => Promise<unknown>) {
    setState({ isBusy: true, error: "" });
    try {
      await saveAll();
      await work();
      await refresh();
      onClose();
    } catch (error) {
      setState({ isBusy: false, error: (error as Error).message });
    }
  }
  const move = (event: Event) => {
    event.preventDefault();
    run(() => ask(api.PUT("/api/v1/pages/{page_id}/file", { params: { path }, body: { name } })));
  };
  const remove = (whole_file: boolean) =>
    run(async () => {
      const params = { path, query: { whole_file } };
      lastRemoved.value = await ask(api.DELETE("/api/v1/pages/{page_id}", { params }));
      const other = whole_file ? null : (page.next ?? page.previous);
      go(other ? `page/${other}` : "");
    });

  return (
    <Dialog title="Rename, move or remove" onClose={onClose}>
      <form onSubmit={move}>
        <label class="field">
          The file’s name. To move it, put a folder’s name and a slash in front.
          {isPart && ` All its ${page.pages_in_file} pages move with it.`}
          <input dir="auto" value={name} onInput={(event) => setName(event.currentTarget.value)} />
        </label>
        {state.error && <p class="problem">{state.error}</p>}
        <p class="row">
          <button type="submit" class="primary" disabled={state.isBusy || !name.trim()}>
            Rename
          </button>
          <button type="button" disabled={state.isBusy} onClick={() => remove(false)}>
            Remove this page
          </button>
          {isPart && (
            <button type="button" disabled={state.isBusy} onClick={() => remove(true)}>
              Remove all {counted(page.pages_in_file, "page")}
            </button>
          )}
        </p>
        <p class="quiet">What you remove keeps its text, and can be put back from Pages.</p>
      </form>
    </Dialog>
  );
}
